//! Compiles and runs a program.

fn main() -> std::process::ExitCode {
    hlo::cli::run::main()
}
