//! The wheel's command line without Python, for the tests. It starts in a few milliseconds, where
//! a program that loads libtorch takes a quarter of a second.

fn main() -> std::process::ExitCode {
    graphcam::cli::main()
}
