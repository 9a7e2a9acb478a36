//! For tools, not libraries: the last words of a process that crashes, and a way to end one that is busy.

use std::ffi::c_int;

/// Takes the signal, and whether memory ran out.
pub type LastWords = extern "C" fn(c_int, bool);

unsafe extern "C" {
    safe fn hloOnCrash(report: LastWords);
    safe fn hloExitNow(status: c_int) -> !;
}

/// Makes a crash or a failed allocation call `report`, and then exit with status 1.
pub fn on_crash(report: LastWords) {
    hloOnCrash(report);
}

/// Exits without running LLVM's destructors, whose objects other threads may be using.
pub fn exit_now(status: u8) -> ! {
    hloExitNow(status.into())
}
