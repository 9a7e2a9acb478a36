//! Converts a program to another format.

fn main() -> std::process::ExitCode {
    hlo::cli::translate::main()
}
