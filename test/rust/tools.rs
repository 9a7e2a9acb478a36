//! What only the tools produce. `make test` builds them first.

use std::io::Write;
use std::process::{Command, Stdio};

#[test]
fn c_header() {
    let program = "func.func @main(%image: tensor<?x4xbf16>, %pair: tuple<tensor<i1>, tensor<2xcomplex<f64>>>)
        -> (tensor<?x4xbf16>, tensor<i1>) {
      %0 = stablehlo.get_tuple_element %pair[0] : (tuple<tensor<i1>, tensor<2xcomplex<f64>>>) -> tensor<i1>
      return %image, %0 : tensor<?x4xbf16>, tensor<i1>
    }";
    let tool = std::env::current_exe().unwrap().parent().unwrap().with_file_name("hlo-translate");
    let mut child =
        Command::new(tool).arg("--mlir-to-c-header").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(program.as_bytes()).unwrap();
    insta::assert_snapshot!(String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap());
}
