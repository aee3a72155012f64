//! The `glimt` command.

fn main() -> std::process::ExitCode {
    // Without a desktop, Mesa's layer that picks the desktop's GPU only prints a misleading error.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: there are no other threads yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    glimt_cli::run(std::env::args_os()).into()
}
