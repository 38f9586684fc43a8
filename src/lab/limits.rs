//! Size limits for a lab. Exceeding one stops loading with an error, which bounds memory and CPU use.

pub const MIB: usize = 1 << 20;

pub const FILE_BYTES: usize = 16 * MIB;
pub const NESTING: usize = 64;
/// The maximum number of keys and values in a lab file, after alias expansion.
pub const VALUES: usize = 1_000_000;

pub const NODES: usize = 10_000;
pub const LINKS: usize = 50_000;
pub const TESTS: usize = 10_000;
pub const NAME_BYTES: usize = 200;

/// The maximum size of a lab after expanding ranges, defaults, templating and files.
pub const LAB_BYTES: usize = 256 * MIB;
/// Jinja's unit of work, about one instruction or 64 bytes of text: for one value or file, and for the whole lab.
pub const RENDER_FUEL: u64 = 500_000;
pub const LAB_FUEL: u64 = 20_000_000;
/// The maximum number of tokens in one `{{ }}` or `{% %}`.
pub const TAG_TOKENS: usize = 500;
