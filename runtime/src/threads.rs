//! A fork-join pool for loops that take from microseconds to seconds.
//!
//! A job's tasks are dealt out in one contiguous range per thread, so that the same thread meets the same data in
//! successive loops. A thread that has finished its range takes from the others. The caller therefore waits only for
//! tasks that are running, never for a worker that is asleep or descheduled.

use std::any::Any;
use std::cell::UnsafeCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// How long an idle worker stays awake: several times the cost of waking it.
const AWAKE: Duration = Duration::from_micros(500);

/// Polls between two offers of the core to another thread.
const SPINS: usize = 512;

/// Tasks per thread in [`Threads::share`]: enough to even out a worker that starts late.
const TASKS_PER_THREAD: usize = 8;

/// The least work worth a task of its own in [`Threads::share`], in simple operations of about a cycle.
const TASK_COST: usize = 1 << 14;

type Body<'a> = dyn Fn(usize, usize) + Sync + 'a;

/// A pool of threads, of which the caller is one. The others start at the first job that can use them.
pub struct Threads {
    count: usize,
    busy: AtomicBool,
    pool: OnceLock<Pool>,
    /// Runs the jobs instead of `pool`.
    lender: Option<Box<Lender>>,
}

/// Does what [`Threads::run`] does, on threads that belong to someone else.
pub type Lender = dyn Fn(usize, &Body<'_>) + Send + Sync + std::panic::RefUnwindSafe + std::panic::UnwindSafe;

impl Threads {
    /// A pool of `count` threads, or of one per core if `count` is 0.
    pub fn new(count: usize) -> Self {
        let count = if count == 0 { thread::available_parallelism().map_or(1, usize::from) } else { count };
        Self { count, ..Self::serial() }
    }

    /// A pool that runs everything on the caller.
    pub const fn serial() -> Self {
        Self { count: 1, busy: AtomicBool::new(false), pool: OnceLock::new(), lender: None }
    }

    /// `count` threads of another pool.
    pub fn borrowed(count: usize, lender: Box<Lender>) -> Self {
        Self { count, lender: Some(lender), ..Self::serial() }
    }

    /// The number of threads, the caller included.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Calls `body(task, worker)` once for each task in `0..tasks`, and returns when all have finished.
    ///
    /// `worker` is below [`Self::count`], and differs between tasks of this call that run at the same time. A call
    /// made while the pool is in use, from a task or from another thread, runs on its caller alone. A task's panic is
    /// resumed on the caller.
    pub fn run(&self, tasks: usize, body: &(dyn Fn(usize, usize) + Sync)) {
        if let Some(lender) = &self.lender {
            return lender(tasks, body);
        }
        if tasks <= 1 || self.count == 1 || self.busy.swap(true, Acquire) {
            return (0..tasks).for_each(|task| body(task, 0));
        }
        let shared = &self.pool.get_or_init(|| Pool::start(self.count)).shared;
        // SAFETY: `busy` makes this the only job.
        let panic = unsafe { shared.run(tasks, body) };
        self.busy.store(false, Release);
        if let Some(payload) = panic {
            panic::resume_unwind(payload);
        }
    }

    /// Hands each item to `body` as one task.
    pub fn for_each<T: Send>(&self, items: impl ExactSizeIterator<Item = T>, body: impl Fn(T) + Sync) {
        if items.len() <= 1 || self.count == 1 {
            return items.for_each(body);
        }
        let items: Vec<_> = items.map(|item| Mutex::new(Some(item))).collect();
        self.run(items.len(), &|task, _| lock(&items[task]).take().into_iter().for_each(&body));
    }

    /// How many of `items`, each costing about `cost` cycles, one task should take. At least 1.
    pub fn share(&self, items: usize, cost: usize) -> usize {
        let most = if self.count == 1 { 1 } else { self.count.saturating_mul(TASKS_PER_THREAD) };
        let tasks = (items.saturating_mul(cost) / TASK_COST).clamp(1, most);
        items.div_ceil(tasks).max(1)
    }
}

impl std::fmt::Debug for Threads {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Threads").field("count", &self.count).finish_non_exhaustive()
    }
}

/// Locks a mutex whose data stays consistent when a holder panics.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Polls `ready` for a few microseconds, then lets another thread have the core.
pub(crate) fn spin(ready: impl Fn() -> bool) -> bool {
    for _ in 0..SPINS {
        if ready() {
            return true;
        }
        std::hint::spin_loop();
    }
    thread::yield_now();
    ready()
}

struct Pool {
    shared: Arc<Shared>,
    workers: Vec<JoinHandle<()>>,
}

impl Pool {
    fn start(count: usize) -> Self {
        let shared = Arc::new(Shared {
            board: Padded(Board {
                epoch: AtomicUsize::new(0),
                job: UnsafeCell::new(Job { body: &|_, _| (), tasks: 0 }),
            }),
            unclaimed: (0..count).map(|_| Padded(AtomicIsize::new(0))).collect(),
            unfinished: Padded(AtomicUsize::new(0)),
            panicked: AtomicBool::new(false),
            panic: Mutex::new(None),
            asleep: AtomicBool::new(false),
            closed: Mutex::new(false),
            wake: Condvar::new(),
        });
        let spawn = |worker| {
            let shared = Arc::clone(&shared);
            thread::Builder::new().name(format!("hlo-worker-{worker}")).spawn(move || shared.serve(worker)).ok()
        };
        // If the system refuses a thread, the others take its range.
        Self { workers: (1..count).map_while(spawn).collect(), shared }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        *lock(&self.shared.closed) = true;
        self.shared.wake.notify_all();
        // Workers catch every panic, so joining cannot fail.
        self.workers.drain(..).for_each(|worker| drop(worker.join()));
    }
}

/// Two cache lines, since adjacent ones are prefetched in pairs.
#[repr(align(128))]
struct Padded<T>(T);

#[derive(Clone, Copy)]
struct Job {
    body: &'static Body<'static>,
    tasks: usize,
}

/// What idle workers watch.
struct Board {
    epoch: AtomicUsize,
    job: UnsafeCell<Job>,
}

// SAFETY: the job is written only while no task is unfinished, and read only by a thread that holds an unfinished one.
unsafe impl Sync for Board {}

struct Shared {
    board: Padded<Board>,
    /// The tasks left in each thread's range. Failed claims take it below zero.
    unclaimed: Box<[Padded<AtomicIsize>]>,
    unfinished: Padded<AtomicUsize>,
    panicked: AtomicBool,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
    asleep: AtomicBool,
    closed: Mutex<bool>,
    wake: Condvar,
}

impl Shared {
    /// Runs a job, and returns the payload of a task that panicked.
    ///
    /// # Safety
    /// No other call may be in progress.
    unsafe fn run(&self, tasks: usize, body: &Body<'_>) -> Option<Box<dyn Any + Send>> {
        // SAFETY: no task is unfinished, so nobody reads the job. The lifetime is extended only until this call, which
        // cannot unwind, has seen every task finish.
        unsafe {
            let body = std::mem::transmute::<&Body<'_>, &'static Body<'static>>(body);
            *self.board.0.job.get() = Job { body, tasks };
        }
        self.unfinished.0.store(tasks, Relaxed);
        for (owner, left) in self.unclaimed.iter().enumerate() {
            left.0.store((self.range_start(tasks, owner + 1) - self.range_start(tasks, owner)) as isize, Release);
        }
        // With `serve`, which sets `asleep` and then reads `epoch`, one side always sees the other's write.
        self.board.0.epoch.fetch_add(1, SeqCst);
        if self.asleep.load(SeqCst) {
            let closed = lock(&self.closed);
            self.asleep.store(false, SeqCst);
            drop(closed);
            self.wake.notify_all();
        }
        self.work(0);
        while !spin(|| self.unfinished.0.load(Acquire) == 0) {}
        if !self.panicked.load(Relaxed) {
            return None;
        }
        self.panicked.store(false, Relaxed);
        lock(&self.panic).take()
    }

    fn range_start(&self, tasks: usize, owner: usize) -> usize {
        let threads = self.unclaimed.len();
        tasks / threads * owner + (tasks % threads).min(owner)
    }

    /// Runs tasks until none is left to claim. They all belong to one job, since it cannot end before they are counted.
    fn work(&self, worker: usize) {
        let mut finished = 0;
        for owner in (worker..self.unclaimed.len()).chain(0..worker) {
            let unclaimed = &self.unclaimed[owner].0;
            while unclaimed.load(Relaxed) > 0 {
                let left @ 1.. = unclaimed.fetch_sub(1, Acquire) else { break };
                // SAFETY: this thread holds an unfinished task, and the claim came after the job was written.
                let job = unsafe { *self.board.0.job.get() };
                let task = self.range_start(job.tasks, owner + 1) - left as usize;
                if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| (job.body)(task, worker))) {
                    *lock(&self.panic) = Some(payload);
                    self.panicked.store(true, Relaxed);
                }
                finished += 1;
            }
        }
        if finished > 0 {
            self.unfinished.0.fetch_sub(finished, Release);
        }
    }

    fn serve(&self, worker: usize) {
        let epoch = || self.board.0.epoch.load(SeqCst);
        loop {
            let seen = epoch();
            self.work(worker);
            let mut idle_since = None;
            while !spin(|| epoch() != seen) {
                if idle_since.get_or_insert_with(Instant::now).elapsed() < AWAKE {
                    continue;
                }
                let nothing_to_do = |closed: &mut bool| {
                    self.asleep.store(true, SeqCst);
                    !*closed && epoch() == seen
                };
                if *self.wake.wait_while(lock(&self.closed), nothing_to_do).unwrap_or_else(PoisonError::into_inner) {
                    return;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_runs_each_once(threads: &Threads, tasks: usize) {
        let calls: Vec<_> = (0..tasks).map(|_| AtomicUsize::new(0)).collect();
        let in_use: Vec<_> = (0..threads.count()).map(|_| AtomicBool::new(false)).collect();
        threads.run(tasks, &|task, worker| {
            assert!(!in_use[worker].swap(true, SeqCst));
            calls[task].fetch_add(1, Relaxed);
            in_use[worker].store(false, SeqCst);
        });
        assert!(calls.iter().all(|calls| calls.load(Relaxed) == 1));
    }

    #[test]
    fn every_task_runs_once() {
        for threads in [1, 2, 5].map(Threads::new) {
            (0..2000).for_each(|round| assert_runs_each_once(&threads, round % 13));
        }
    }

    #[test]
    fn nested_and_concurrent_calls_complete() {
        let threads = Threads::new(3);
        let nested = || (0..100).for_each(|_| threads.run(4, &|_, _| assert_runs_each_once(&threads, 5)));
        thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(nested))));
    }

    #[test]
    fn sleeping_workers_wake() {
        let (threads, both) = (Threads::new(2), std::sync::Barrier::new(2));
        for _ in 0..3 {
            threads.run(2, &|_, _| _ = both.wait());
            thread::sleep(10 * AWAKE);
        }
    }

    #[test]
    fn a_panic_reaches_the_caller_and_the_pool_survives() {
        let threads = Threads::new(2);
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| threads.run(8, &|task, _| assert_ne!(task, 6))));
        assert!(outcome.is_err());
        assert_runs_each_once(&threads, 8);
    }
}
