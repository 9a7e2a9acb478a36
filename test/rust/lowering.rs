//! The whole lowered form of small programs, which shows any op that a change adds.

fn lowered(text: &str) -> hlo::Result<String> {
    let context = hlo::Context::new();
    let mut module = context.parse("test.mlir", text)?;
    module.run_passes("stablehlo-legalize-to-linalg{kernels}")?;
    Ok(module.to_string())
}

#[test]
fn dynamic_layer() -> hlo::Result<()> {
    insta::assert_snapshot!(lowered(
        "func.func @main(%x: tensor<?x?xf32>, %w: tensor<4x2xf32>) -> tensor<?x2xf32> {
           %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0]
               : (tensor<?x?xf32>, tensor<4x2xf32>) -> tensor<?x2xf32>
           %1 = stablehlo.tanh %0 : tensor<?x2xf32>
           return %1 : tensor<?x2xf32>
         }"
    )?);
    Ok(())
}

#[test]
fn sizes_that_disagree() {
    let outcome = lowered(
        "func.func @main(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<3xf32> {
           %0 = stablehlo.negate %x : (tensor<2xf32>) -> tensor<?xf32>
           %1 = stablehlo.add %0, %y : (tensor<?xf32>, tensor<3xf32>) -> tensor<3xf32>
           return %1 : tensor<3xf32>
         }",
    );
    insta::assert_snapshot!(outcome.unwrap_err());
}
