//! Stand-ins for stages that are not in the crate yet. A module of the same name in lib.rs takes over from each.
#![allow(missing_docs, dead_code)]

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
