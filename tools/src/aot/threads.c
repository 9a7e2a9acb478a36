/* A fork-join pool that works as runtime/src/threads.rs does: a range of tasks for each thread, then the others'. */

enum { MOST_THREADS = 256, SPINS = 512, AWAKE_NANOSECONDS = 500000 };

typedef void (*task_body)(const void *state, size_t task, size_t worker);

static struct {
  _Alignas(128) atomic_size_t epoch;
  task_body body;
  const void *state;
  size_t tasks;
  _Alignas(128) atomic_size_t unfinished;
  struct {
    _Alignas(128) atomic_long count;
  } unclaimed[MOST_THREADS];
  atomic_size_t count;
  atomic_bool busy, asleep;
  bool closed;
  size_t started;
  pid_t owner;
  pthread_t workers[MOST_THREADS];
} pool;
static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t pool_wake = PTHREAD_COND_INITIALIZER;

static size_t thread_count(void) {
  if (!pool.count) {
    cpu_set_t cores;
    pool.count = sched_getaffinity(0, sizeof cores, &cores) ? 1 : smaller(CPU_COUNT(&cores), MOST_THREADS);
  }
  return pool.count;
}

/* Polls for a few microseconds until `word` is `value`, or until it is not. */
static bool spin(atomic_size_t *word, size_t value, bool equal) {
  for (int spins = 0; spins < SPINS; ++spins) {
    if ((*word == value) == equal)
      return true;
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __asm__ volatile("isb");
#endif
  }
  sched_yield();
  return false;
}

static size_t range_start(size_t owner) {
  return pool.tasks / pool.count * owner + smaller(pool.tasks % pool.count, owner);
}

/* The job is read only after a claim, and cannot change before the claimed tasks are counted. */
static void work(size_t worker) {
  size_t finished = 0, count = pool.count;
  for (size_t turn = 0; turn < count; ++turn) {
    size_t owner = (worker + turn) % count;
    atomic_long *unclaimed = &pool.unclaimed[owner].count;
    for (long left; *unclaimed > 0 && (left = (*unclaimed)--) > 0; ++finished)
      pool.body(pool.state, range_start(owner + 1) - (size_t)left, worker);
  }
  if (finished)
    pool.unfinished -= finished;
}

static int64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void *serve(void *worker) {
  for (bool closed = false; !closed;) {
    size_t seen = pool.epoch;
    work((size_t)worker);
    for (int64_t idle_since = 0; !closed && !spin(&pool.epoch, seen, false);) {
      idle_since = idle_since ? idle_since : nanoseconds();
      if (nanoseconds() - idle_since < AWAKE_NANOSECONDS)
        continue;
      pthread_mutex_lock(&pool_lock);
      /* With `run_tasks`, which moves the epoch and then reads `asleep`, one side always sees the other's write. */
      while (pool.asleep = true, !pool.closed && pool.epoch == seen)
        pthread_cond_wait(&pool_wake, &pool_lock);
      closed = pool.closed;
      pthread_mutex_unlock(&pool_lock);
    }
  }
  return NULL;
}

static void wake_workers(bool closed) {
  pthread_mutex_lock(&pool_lock);
  pool.asleep = false;
  pool.closed = closed;
  pthread_mutex_unlock(&pool_lock);
  pthread_cond_broadcast(&pool_wake);
}

/* While the pool is in use, another call runs its tasks alone. */
static void run_tasks(size_t tasks, task_body body, const void *state) {
  size_t count = thread_count();
  if (tasks <= 1 || count == 1 || atomic_exchange(&pool.busy, true)) {
    for (size_t task = 0; task < tasks; ++task)
      body(state, task, 0);
    return;
  }
  if (!pool.owner) {
    pool.owner = getpid();
    /* If the system refuses a thread, the others take its range. */
    while (pool.started + 1 < count &&
           !pthread_create(&pool.workers[pool.started], NULL, serve, (void *)(pool.started + 1)))
      ++pool.started;
  }
  pool.body = body, pool.state = state, pool.tasks = tasks, pool.unfinished = tasks;
  for (size_t owner = 0; owner < count; ++owner)
    pool.unclaimed[owner].count = (long)(range_start(owner + 1) - range_start(owner));
  ++pool.epoch;
  if (pool.asleep)
    wake_workers(false);
  work(0);
  while (!spin(&pool.unfinished, 0, true)) {
  }
  pool.busy = false;
}

/* The child of a fork has no workers, so there is nothing to join. */
static void stop_threads(void) {
  if (pool.owner != getpid())
    return;
  wake_workers(true);
  while (pool.started)
    pthread_join(pool.workers[--pool.started], NULL);
  pool.owner = 0, pool.closed = false;
}
