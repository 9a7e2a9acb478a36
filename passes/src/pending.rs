//! Stand-ins for stages that are not in the crate yet. A module of the same name in lib.rs takes over from each.
#![allow(missing_docs, dead_code)]

pub mod evaluate {
    use hlo_runtime::{Host, Result, Tensor};
    pub fn call(_: hlo_bridge::Op<'_>, _: Vec<Tensor>, _: &dyn Host) -> Result<Vec<Tensor>> {
        hlo_runtime::bail!("this build has no interpreter")
    }
}
pub mod fold {
    pub struct Budget;
    impl Budget {
        pub const COMPILE: Self = Self;
    }
    pub fn with_budget<T>(_: hlo_bridge::Op<'_>, _: Budget, work: impl FnOnce() -> T) -> T {
        work()
    }
}
pub mod canonicalize {
    pub struct Settings {
        pub fold: bool,
        pub fast_math: bool,
    }
    pub fn simplify(_: hlo_bridge::Op<'_>, _: Settings) -> Result<(), hlo_bridge::Reported> {
        Ok(())
    }
}
pub mod convert {
    pub fn to_stablehlo(_: hlo_bridge::Op<'_>) -> Result<(), hlo_bridge::Reported> {
        Ok(())
    }
}
pub mod shapes {
    use hlo_bridge::{Op, Reported, Type};
    pub fn refine_arguments<'c>(_: Op<'c>, _: &[Type<'c>]) -> Result<(), Reported> {
        Ok(())
    }
    pub fn refine(_: Op<'_>) -> Result<(), Reported> {
        Ok(())
    }
}
pub mod lower {
    pub fn to_linalg(module: hlo_bridge::Op<'_>, _: bool) -> Result<(), hlo_bridge::Reported> {
        Err(module.location().error("this build has no lowering"))
    }
}
pub mod codegen {
    use hlo_bridge::{Op, Reported};
    use hlo_runtime::{Host, Tensor, TensorRef, Threads};
    #[derive(Default)]
    pub struct Options {
        pub entry: String,
        pub threads: usize,
        pub profile: bool,
        pub dump: Option<std::path::PathBuf>,
    }
    pub enum Executable {}
    impl Executable {
        pub fn call(&self, _: &[TensorRef], _: &Threads, _: &dyn Host) -> hlo_runtime::Result<Vec<Tensor>> {
            match *self {}
        }
    }
    pub fn compile(module: Op<'_>, _: &Options) -> Result<Executable, Reported> {
        Err(module.location().error("this build has no back end"))
    }
    pub fn to_llvm(module: Op<'_>) -> Result<(), Reported> {
        Err(module.location().error("this build has no back end"))
    }
}
