//! The `glyphloom` command.

fn main() -> std::process::ExitCode {
    glyphloom::cli::main()
}
