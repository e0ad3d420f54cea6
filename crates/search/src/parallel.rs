//! Running one job on several threads.

use std::sync::Mutex;

/// How many threads a search may use when `wanted` are asked for.
pub fn available(wanted: usize) -> usize {
    if cfg!(feature = "threads") { wanted.max(1) } else { 1 }
}

/// Runs `job` on each of `hands` at once, the first on this thread. The jobs must share their work
/// out among themselves, since a hand for which the system has no thread is left out.
pub(crate) fn each<H: Send, R: Send>(hands: &mut [H], job: impl Fn(&mut H) -> R + Sync) -> Vec<R> {
    let job = &job;
    match hands {
        [] => Vec::new(),
        [only] => vec![job(only)],
        [first, others @ ..] => std::thread::scope(|scope| {
            let spawn = |hand| {
                let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
                thread.spawn_scoped(scope, move || job(hand)).ok()
            };
            let running: Vec<_> = others.iter_mut().filter_map(spawn).collect();
            let mut results = vec![job(first)];
            for thread in running {
                results
                    .push(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            results
        }),
    }
}

/// Has some of `hands` do `job` for each of `tasks`, until one fails.
pub fn share<H: Send, T, E: Send>(
    hands: &mut [H],
    tasks: impl ExactSizeIterator<Item = T> + Send,
    job: impl Fn(&mut H, T) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let needed = tasks.len().min(hands.len());
    let tasks = Mutex::new(tasks);
    let next = || tasks.lock().expect("no thread panics while it takes a task").next();
    let work = |hand: &mut H| std::iter::from_fn(next).try_for_each(|task| job(hand, task));
    each(&mut hands[..needed], work).into_iter().collect()
}

/// Workers may recurse as deeply as a model nests. Only what they use becomes resident.
const STACK_BYTES: usize = 16 << 20;
