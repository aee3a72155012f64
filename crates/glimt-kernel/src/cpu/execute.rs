//! Steps through the instructions for one strip of a block.

use super::code::{Exports, Instruction, Masked, Search, Slot};
use super::masked::{self, INDEX_SLACK, Scanner};
use super::simd::Frame;
use crate::ir::op::MAX_OPERANDS;
use crate::{Isa, LINE, Rows};

pub(super) struct Run<'a> {
    pub isa: Isa,
    pub frame: Frame,
    pub operands: &'a [u32],
    pub scanner: Scanner,
    pub register_stride: usize,
    /// The index in the block of the strip's first particle.
    pub first: usize,
    /// Where slot 0 would be if it were a register.
    pub slot_zero: *mut u32,
    pub table: &'a [u32],
    pub lists: &'a mut [Vec<u32>],
}

/// Every method relies on what [`Session::run`](crate::Session::run) has set up.
impl Run<'_> {
    #[inline(always)]
    unsafe fn column(&self, slot: Slot) -> *mut u32 {
        // SAFETY: the table has an entry for every slot of the code.
        unsafe { *self.frame.slots.add(slot as usize) }
    }

    pub unsafe fn instructions(&mut self, instructions: &[Instruction], len: usize, indices: *mut u32) {
        for instruction in instructions {
            // SAFETY: see above.
            unsafe {
                match *instruction {
                    Instruction::Call { run, operands } => run(&self.frame, self.operands.as_ptr().add(operands), len),
                    Instruction::Masked(ref region) => self.masked(region, len, indices),
                    Instruction::Lookup(ref search) => self.look_up(search, len),
                    Instruction::Fetch { rows, index, to } => {
                        let (rows, to) = (self.column(rows), self.column(to));
                        let word = |lane| *self.table.as_ptr().add((*rows.add(lane) + index) as usize);
                        // Stale bits in the rest of the last line could be subnormal, and so slow.
                        to.add((len - 1) / LINE * LINE).cast::<[u32; LINE]>().write([word(0); LINE]);
                        (0..len).for_each(|lane| *to.add(lane) = word(lane));
                    }
                }
            }
        }
    }

    #[inline(never)]
    unsafe fn look_up(&mut self, search: &Search, len: usize) {
        let mut arguments: [&[u32]; MAX_OPERANDS] = [&[]; MAX_OPERANDS];
        let mut results: [&mut [u32]; MAX_OPERANDS] = std::array::from_fn(|_| Default::default());
        // SAFETY: see above. Results have slots of their own.
        unsafe {
            for (column, &slot) in arguments.iter_mut().zip(&search.arguments) {
                *column = std::slice::from_raw_parts(self.column(slot), len);
            }
            for (column, &slot) in results.iter_mut().zip(&search.results) {
                let whole_lines = std::slice::from_raw_parts_mut(self.column(slot), len.next_multiple_of(LINE));
                whole_lines.fill(0);
                *column = &mut whole_lines[..len];
            }
        }
        let (arguments, results) = (&arguments[..search.arguments.len()], &mut results[..search.results.len()]);
        search.lookup.run(self.isa, Rows { len, arguments, results });
    }

    /// Packs the masked particles together if they are few, and otherwise runs over the whole block.
    /// The results are the same.
    unsafe fn masked(&mut self, region: &Masked, len: usize, indices: *mut u32) {
        // SAFETY: see above. Each depth has its own stretch of `indices`.
        unsafe {
            let mask = self.column(region.mask);
            let deeper = indices.add(self.register_stride + INDEX_SLACK);
            let limit = (len as f32 * region.packing_pays) as usize;
            let count = (self.scanner.scan)(mask, len, limit, indices);
            if count == 0 {
                return;
            }
            if let (Exports::Merge(merges), true) = (&region.exports, count > limit) {
                for &(outer, inner) in &region.imports {
                    *self.frame.slots.add(inner as usize) = self.column(outer);
                }
                self.instructions(&region.body, len, deeper);
                for &(_, inner) in &region.imports {
                    *self.frame.slots.add(inner as usize) =
                        self.slot_zero.wrapping_add(inner as usize * self.register_stride);
                }
                for &(inner, outer) in merges {
                    (self.scanner.blend)(mask, self.column(inner), self.column(outer), len);
                }
                return;
            }

            // The padding repeats the last particle, so it computes and writes back the same values.
            let packed = std::slice::from_raw_parts(indices, count.next_multiple_of(LINE));
            masked::for_each_word(
                packed,
                &region.imports,
                |slot| self.column(slot),
                |from, to, index, lane| *to.add(lane) = *from.add(index),
            );
            self.instructions(&region.body, packed.len(), deeper);
            match &region.exports {
                Exports::Merge(merges) => {
                    let packed = &packed[..count.next_multiple_of(4)];
                    masked::for_each_word(
                        packed,
                        merges,
                        |slot| self.column(slot),
                        |from, to, index, lane| *to.add(index) = *from.add(lane),
                    );
                }
                Exports::Append { list, row } => self.append(*list, row, &packed[..count]),
            }
        }
    }

    unsafe fn append(&mut self, list: usize, row: &[Slot], indices: &[u32]) {
        let (list, width) = (&mut self.lists[list], 1 + row.len());
        let start = list.len();
        list.resize(start + indices.len() * width, 0);
        for ((words, &index), lane) in list[start..].chunks_exact_mut(width).zip(indices).zip(0..) {
            words[0] = self.first as u32 + index;
            for (word, &slot) in words[1..].iter_mut().zip(row) {
                // SAFETY: see above.
                *word = unsafe { *(*self.frame.slots.add(slot as usize)).add(lane) };
            }
        }
    }
}
