//! How much memory the process has, and how much it may have.

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// The resident size of this process in bytes, or 0 where the system does not tell.
pub fn resident() -> u64 {
    with_own_process(|_, process| process.memory()).unwrap_or(0)
}

/// A limit that leaves the machine usable: most of what it, or this process's cgroup, has free.
pub fn default_limit() -> Option<u64> {
    with_own_process(|system, process| {
        let of_group = process.cgroup_limits().map(|it| it.total_memory.saturating_sub(it.rss));
        system.available_memory().min(of_group.unwrap_or(u64::MAX)) / 8 * 7 + process.memory()
    })
}

fn with_own_process<T>(read: impl FnOnce(&System, &sysinfo::Process) -> T) -> Option<T> {
    let id = sysinfo::get_current_pid().ok()?;
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
    system.process(id).map(|process| read(&system, process))
}
