//! Runs jobs on several threads, and yields their items in the order of the jobs, in bounded memory.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Sender, channel, sync_channel};
use std::thread;

/// How many bytes of items may wait for their turn. Beyond that, a thread waits until its own have been taken.
const MAX_WAITING: usize = 24 << 20;
const BATCH_SIZE: usize = 128 << 10;
const MAX_JOBS_AHEAD: usize = 256;

struct Batch<T> {
    items: Vec<T>,
    size: usize,
    /// Dropping this wakes the thread that sent the batch.
    _receipt: Sender<()>,
}

/// Takes the items of one job.
pub struct Outbox<'a, T> {
    items: Vec<T>,
    size: usize,
    sender: Sender<Batch<T>>,
    waiting: &'a AtomicUsize,
}

impl<T> Outbox<'_, T> {
    /// `size` is how many bytes the item holds outside itself.
    pub fn push(&mut self, item: T, size: usize) {
        self.items.push(item);
        self.size += size_of::<T>() + size;
        if self.size >= BATCH_SIZE {
            self.send();
        }
    }

    fn send(&mut self) {
        let (items, size) = (std::mem::take(&mut self.items), std::mem::take(&mut self.size));
        let (receipt, taken) = channel();
        let is_full = self.waiting.fetch_add(size, Relaxed) + size > MAX_WAITING;
        if self.sender.send(Batch { items, size, _receipt: receipt }).is_ok() && is_full {
            _ = taken.recv();
        }
    }
}

/// Calls `work` for each job, with a state that belongs to its thread. `gather` gets the items, and may stop early.
pub fn in_order<J, S: Default, T: Send, R>(
    threads: usize,
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(&mut S, J, &mut Outbox<T>) + Sync,
    gather: impl FnOnce(&mut dyn Iterator<Item = T>) -> R,
) -> R {
    let (jobs, waiting, work) = (&Mutex::new(jobs), &AtomicUsize::new(0), &work);
    thread::scope(|scope| {
        let (queue, started) = sync_channel(MAX_JOBS_AHEAD);
        for queue in vec![queue; threads] {
            // A job joins the queue under the lock, so that the queue is in the order of the jobs.
            let start_next = move || {
                let (mut jobs, (sender, batches)) = (jobs.lock().ok()?, channel());
                let job = jobs.next()?;
                queue.send(batches).ok()?;
                Some((job, Outbox { items: Vec::new(), size: 0, sender, waiting }))
            };
            scope.spawn(move || {
                let mut state = S::default();
                while let Some((job, mut outbox)) = start_next() {
                    work(&mut state, job, &mut outbox);
                    outbox.send();
                }
            });
        }
        gather(&mut started.into_iter().flatten().flat_map(|batch: Batch<T>| {
            waiting.fetch_sub(batch.size, Relaxed);
            batch.items
        }))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const ITEM_SIZE: usize = 1 << 20;

    #[test]
    fn items_come_in_order_and_few_wait() {
        let made = AtomicUsize::new(0);
        let work = |(): &mut (), job: usize, outbox: &mut Outbox<_>| {
            for index in 0..job % 5 * 20 {
                made.fetch_add(1, Relaxed);
                outbox.push((job, index), ITEM_SIZE);
            }
        };
        let expected = (0..40).flat_map(|job| (0..job % 5 * 20).map(move |index| (job, index)));
        in_order(4, 0..40, work, |items| {
            let checked = items.enumerate().map(|(taken, item)| {
                assert!(made.load(Relaxed) - taken <= MAX_WAITING / ITEM_SIZE + 2 * 4);
                item
            });
            assert!(checked.eq(expected));
        });
    }

    #[test]
    fn the_threads_end_if_the_rest_is_not_wanted() {
        let work = |(): &mut (), job: u64, outbox: &mut Outbox<_>| (0..50).for_each(|_| outbox.push(job, ITEM_SIZE));
        assert_eq!(in_order(4, 0.., work, |items| items.nth(60)), Some(1));
    }

    #[test]
    #[should_panic = "a scoped thread panicked"]
    fn a_panic_in_a_job_is_passed_on() {
        in_order(2, 0..9, |(): &mut (), job, _: &mut Outbox<()>| assert_ne!(job, 3), |items| items.count());
    }
}
