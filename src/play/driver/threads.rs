//! The rayon threads that games are played on.

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::base::error::{Error, Result};

/// An idle thread asks every other in its pool for work, which in a pool of thousands takes minutes.
const POOL_SIZE: usize = 64;
/// Searches recurse, and users' may go deep.
const STACK_BYTES: usize = 16 << 20;

/// Once this is dropped, each thread ends with its last job. Nothing waits for them.
pub struct PlayerThreads(Vec<ThreadPool>);

impl PlayerThreads {
    /// Starts at least one.
    pub fn start(count: usize) -> Result<Self> {
        let pools = (0..count.max(1)).step_by(POOL_SIZE).map(|first| {
            ThreadPoolBuilder::new()
                .num_threads((count - first).clamp(1, POOL_SIZE))
                .thread_name(move |index| format!("player {}", first + index))
                .stack_size(STACK_BYTES)
                // Without a handler, rayon aborts.
                .panic_handler(drop)
                .build()
        });
        pools.collect::<Result<_, _>>().map(Self).map_err(|error| {
            Error::new(format!("can't start {count} threads: {error}; lower --threads"))
        })
    }

    /// Runs `job` once on each thread, with that thread's number.
    pub fn broadcast(&self, job: impl Fn(usize) + Clone + Send + Sync + 'static) {
        for (pool, first) in self.0.iter().zip((0..).step_by(POOL_SIZE)) {
            let job = job.clone();
            pool.spawn_broadcast(move |thread| job(first + thread.index()));
        }
    }
}
