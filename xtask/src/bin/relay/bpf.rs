//! Classic BPF: tcpdump compiles an expression and this module runs the result.

use std::process::Command;

use anyhow::{Context, Result, ensure};

pub struct Program(Vec<Instruction>);

#[derive(Clone, Copy)]
struct Instruction {
    code: u32,
    skip_if_true: u32,
    skip_if_false: u32,
    constant: u32,
}

// The low three bits of an instruction's code.
const LOAD_A: u32 = 0;
const LOAD_X: u32 = 1;
const STORE_A: u32 = 2;
const STORE_X: u32 = 3;
const ARITHMETIC: u32 = 4;
const JUMP: u32 = 5;
const RETURN: u32 = 6;

// Whole codes.
const JUMP_ALWAYS: u32 = 0x05;
const RETURN_A: u32 = 0x16;
const COPY_A_TO_X: u32 = 0x07;

impl Program {
    pub fn compile(expression: &str) -> Result<Self> {
        // With a link type and no interface, tcpdump opens no device.
        let output = Command::new("tcpdump")
            .args(["-ddd", "-y", "EN10MB", "--", expression])
            .output()
            .context("cannot run tcpdump")?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
        let listing = String::from_utf8_lossy(&output.stdout);
        // The first line is the number of instructions.
        let instructions: Option<_> = listing.lines().skip(1).map(Instruction::parse).collect();
        instructions.map(Self).context("tcpdump printed no filter program")
    }

    pub fn matches(&self, frame: &[u8]) -> bool {
        self.run(frame).is_some_and(|verdict| verdict != 0)
    }

    /// Returns `None` on a read past the frame's end or a division by zero. It always ends: jumps only go forward.
    fn run(&self, frame: &[u8]) -> Option<u32> {
        let (mut a, mut x, mut memory, mut next) = (0, 0, [0; 16], 0);
        loop {
            let instruction = *self.0.get(next)?;
            let Instruction { code, skip_if_true, skip_if_false, constant } = instruction;
            let operand = if code & 0x08 == 0 { constant } else { x };
            next += 1;
            match code & 0x07 {
                LOAD_A => a = instruction.load(frame, x, &memory)?,
                LOAD_X => x = instruction.load(frame, x, &memory)?,
                STORE_A => *memory.get_mut(constant as usize)? = a,
                STORE_X => *memory.get_mut(constant as usize)? = x,
                ARITHMETIC => a = calculate(code, a, operand)?,
                JUMP if code == JUMP_ALWAYS => next += constant as usize,
                JUMP => next += if compare(code, a, operand)? { skip_if_true } else { skip_if_false } as usize,
                RETURN => return Some(if code == RETURN_A { a } else { constant }),
                _ if code == COPY_A_TO_X => x = a,
                _ => a = x,
            }
        }
    }
}

impl Instruction {
    fn parse(line: &str) -> Option<Self> {
        let mut numbers = line.split_whitespace().map(|word| word.parse().ok());
        let mut next = || numbers.next()?;
        Some(Self { code: next()?, skip_if_true: next()?, skip_if_false: next()?, constant: next()? })
    }

    fn load(self, frame: &[u8], x: u32, memory: &[u32]) -> Option<u32> {
        let width = *[4, 2, 1].get((self.code >> 3 & 3) as usize)?;
        let read = |offset: u32| {
            let bytes = frame.get(offset as usize..)?.get(..width)?;
            Some(bytes.iter().fold(0, |value, &byte| value << 8 | u32::from(byte)))
        };
        match self.code & 0xe0 {
            0x00 => Some(self.constant),
            0x20 => read(self.constant),
            0x40 => read(x.checked_add(self.constant)?),
            0x60 => memory.get(self.constant as usize).copied(),
            0x80 => frame.len().try_into().ok(),
            // The length of an IPv4 header.
            0xa0 => Some((read(self.constant)? & 0x0f) * 4),
            _ => None,
        }
    }
}

fn calculate(code: u32, a: u32, operand: u32) -> Option<u32> {
    Some(match code & 0xf0 {
        0x00 => a.wrapping_add(operand),
        0x10 => a.wrapping_sub(operand),
        0x20 => a.wrapping_mul(operand),
        0x30 => a.checked_div(operand)?,
        0x40 => a | operand,
        0x50 => a & operand,
        0x60 => a.unbounded_shl(operand),
        0x70 => a.unbounded_shr(operand),
        0x80 => a.wrapping_neg(),
        0x90 => a.checked_rem(operand)?,
        0xa0 => a ^ operand,
        _ => return None,
    })
}

fn compare(code: u32, a: u32, operand: u32) -> Option<bool> {
    Some(match code & 0xf0 {
        0x10 => a == operand,
        0x20 => a > operand,
        0x30 => a >= operand,
        0x40 => a & operand != 0,
        _ => return None,
    })
}
