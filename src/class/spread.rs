//! Distributes new lab copies across computes.

use std::collections::BTreeMap;

/// Returns an infinite iterator of compute ids, weighted by `free_memory` (D'Hondt method). Ties go to the lowest id.
pub fn deal(free_memory: &BTreeMap<String, u64>) -> impl Iterator<Item = &str> {
    let mut dealt: Vec<(&str, u64, u64)> = free_memory.iter().map(|(id, free)| (id.as_str(), *free, 0)).collect();
    std::iter::from_fn(move || {
        let (id, _, copies) = dealt.iter_mut().rev().max_by_key(|(_, free, copies)| *free / (*copies + 1))?;
        *copies += 1;
        Some(*id)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn three_times_the_memory_takes_three_times_the_copies() {
        let free = [("big", 12_000), ("full", 0), ("small", 4_000)].map(|(id, free)| (id.to_owned(), free)).into();
        let dealt: Vec<_> = super::deal(&free).take(8).collect();
        assert_eq!(dealt, ["big", "big", "big", "small", "big", "big", "big", "small"]);
        assert_eq!(super::deal(&[].into()).next(), None);
    }
}
