//! Tidying up when SIGINT, SIGTERM or a closed terminal ends the run. The handlers are installed on first use.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, Once, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};

struct SignalState {
    cleanups: BTreeMap<u64, Box<dyn FnOnce() + Send>>,
    next_id: u64,
    /// How many calls of [`uninterrupted`] are under way.
    busy: usize,
    interrupted: bool,
}

static STATE: Mutex<SignalState> =
    Mutex::new(SignalState { cleanups: BTreeMap::new(), next_id: 0, busy: 0, interrupted: false });
static IDLE: Condvar = Condvar::new();

/// Dropping it withdraws the cleanup without running it.
#[must_use]
pub struct Registration(u64);

/// Runs `cleanup` on another thread if a signal arrives, newest first; the process then dies of that
/// signal. A cleanup must not call into this module.
pub fn on_interrupt(cleanup: impl FnOnce() + Send + 'static) -> Registration {
    watch_for_signals();
    let mut state = state();
    state.next_id += 1;
    let id = state.next_id;
    state.cleanups.insert(id, Box::new(cleanup));
    Registration(id)
}

impl Drop for Registration {
    fn drop(&mut self) {
        let _withdrawn = state().cleanups.remove(&self.0);
    }
}

/// Makes a signal wait until `work`, which should be short, is done.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    struct Busy;
    impl Drop for Busy {
        fn drop(&mut self) {
            let mut state = state();
            state.busy -= 1;
            IDLE.notify_all();
            // If a signal was waiting for this work, block here while it ends the process.
            drop(IDLE.wait_while(state, |state| state.interrupted && state.busy == 0));
        }
    }
    watch_for_signals();
    state().busy += 1;
    let _busy = Busy;
    work()
}

fn state() -> MutexGuard<'static, SignalState> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn watch_for_signals() {
    static STARTED: Once = Once::new();
    // If this fails, a signal acts as SIGKILL does, and the next run tidies up.
    STARTED.call_once(|| drop(start_watcher()));
}

#[cfg(unix)]
fn start_watcher() -> std::io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    if !may_be_under_nohup() {
        signals.add_signal(signal_hook::consts::SIGHUP)?;
    }
    std::thread::Builder::new().spawn(move || signals.forever().for_each(die_of)).map(drop)
}

/// `nohup` ignores SIGHUP, and a handler would undo that. Only Linux shows the ignored signals without `unsafe`;
/// elsewhere, having no terminal is taken as the sign.
#[cfg(unix)]
fn may_be_under_nohup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    match status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok()) {
        Some(ignored) => ignored >> (signal_hook::consts::SIGHUP - 1) & 1 == 1,
        None => !std::io::IsTerminal::is_terminal(&std::io::stderr()),
    }
}

#[cfg(not(unix))]
fn start_watcher() -> std::io::Result<()> {
    use std::sync::atomic::{AtomicBool, Ordering};
    let arrived = std::sync::Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, arrived.clone())?;
    }
    let watch = move || {
        while !arrived.load(Ordering::SeqCst) {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        die_of(SIGINT)
    };
    std::thread::Builder::new().spawn(watch).map(drop)
}

fn die_of(signal: i32) {
    let mut state = state();
    state.interrupted = true;
    // The lock is never released, so other threads stop at their next call into this module.
    let mut state = IDLE.wait_while(state, |state| state.busy > 0).unwrap_or_else(PoisonError::into_inner);
    std::mem::take(&mut state.cleanups).into_values().rev().for_each(|cleanup| cleanup());
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    std::process::exit(128 + signal);
}
