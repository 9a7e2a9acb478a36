//! Runs passes on a program.

fn main() -> std::process::ExitCode {
    hlo::cli::opt::main()
}
