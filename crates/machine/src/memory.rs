//! The guest's memory. We are its page table: Unicorn asks us about each page that it has not met.
//!
//! A page gets a frame of the emulator's physical memory when it is first touched, so an 8 MiB
//! stack costs nothing to set up, and a guard page is just an address in no area.

use crate::cpu::Engine;
use crate::layout::{BUFFERS_START, HEAP_START, MEMORY_LIMIT, PAGE, STACK_END, STACK_START, THREAD_PAGE, page_of};
use crate::{Error, Executable, Patch};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ops::Range;

/// The unmapped space between two buffers.
const GUARD: u64 = 1 << 20;

type PageBytes = [u8; PAGE as usize];

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Rights {
    pub write: bool,
    pub execute: bool,
}

const DATA: Rights = Rights { write: true, execute: false };

#[derive(Clone, Copy)]
pub struct Page {
    pub frame: u64,
    pub rights: Rights,
    /// It belongs to a code segment, whatever its rights are now.
    is_code: bool,
    /// It may differ from what the executable put there.
    changed: bool,
}

/// Which addresses exist. Ranges of pages are aligned.
#[derive(Clone)]
struct Layout {
    images: Vec<Executable>,
    areas: Vec<(Range<u64>, Rights)>,
    buffers: Vec<Range<u64>>,
    heap_end: u64,
    /// The size of all areas together.
    reserved: u64,
}

#[derive(Clone)]
pub struct Saved {
    layout: Layout,
    pages: BTreeMap<u64, (Rights, Box<PageBytes>)>,
}

pub struct Memory {
    layout: Layout,
    pages: FxHashMap<u64, Page>,
    free_frames: Vec<u64>,
    unused_frames: u64,
    /// Code pages as they were before this run could write to them.
    unpatched: BTreeMap<u64, Box<PageBytes>>,
    /// The emulator may remember pages or rights that are gone.
    pub stale_pages: bool,
    /// The emulator may remember translations of code that is gone.
    pub stale_code: bool,
    /// The code that was loaded or patched since this was last emptied.
    pub new_code: Vec<Range<u64>>,
    pub has_had_writable_code: bool,
}

impl Memory {
    pub fn new() -> Memory {
        let areas = vec![(THREAD_PAGE..THREAD_PAGE + PAGE, DATA), (STACK_START..STACK_END, DATA)];
        let reserved = areas.iter().map(|(area, _)| area.end - area.start).sum();
        Memory {
            layout: Layout { images: Vec::new(), areas, buffers: Vec::new(), heap_end: HEAP_START, reserved },
            pages: FxHashMap::default(),
            free_frames: Vec::new(),
            unused_frames: 0,
            unpatched: BTreeMap::new(),
            stale_pages: false,
            stale_code: false,
            new_code: Vec::new(),
            has_had_writable_code: false,
        }
    }

    pub fn load(&mut self, executable: &Executable) -> Result<(), Error> {
        let mut layout = self.layout.clone();
        for segment in executable.segments() {
            let pages = page_of(segment.address)..(segment.address + segment.size).next_multiple_of(PAGE);
            if self.layout.areas.iter().any(|(area, _)| area.start < pages.end && pages.start < area.end) {
                return Err(Error::Executable(format!("the memory at {:#x} is already in use", segment.address)));
            }
            self.has_had_writable_code |= segment.writable && segment.executable;
            layout.reserve(pages, Rights { write: segment.writable, execute: segment.executable })?;
        }
        layout.images.push(executable.clone());
        let added = &layout.areas[self.layout.areas.len()..];
        self.new_code.extend(added.iter().filter(|(_, rights)| rights.execute).map(|(area, _)| area.clone()));
        self.layout = layout;
        Ok(())
    }

    pub fn allocate(&mut self, size: u64, align: u64) -> Result<u64, Error> {
        let start = self.layout.buffers.last().map_or(BUFFERS_START, |last| last.end.next_multiple_of(PAGE) + GUARD);
        let end = start + size.max(1).next_multiple_of(PAGE);
        self.layout.reserve(start..end, DATA)?;
        let address = (end - size) & !(align.clamp(1, PAGE).next_power_of_two() - 1);
        self.layout.buffers.push(address..address + size);
        Ok(address)
    }

    /// The buffer whose guard `address` is in.
    pub fn buffer_near(&self, address: u64) -> Option<&Range<u64>> {
        self.layout.buffers.iter().find(|buffer| (buffer.start - GUARD / 2..buffer.end + GUARD / 2).contains(&address))
    }

    /// Moves the end of the heap if it can, and returns where the end is, as `brk` does.
    pub fn move_heap_end(&mut self, wanted: u64, max_heap: u64) -> u64 {
        let most = max_heap.min(MEMORY_LIMIT - self.layout.reserved);
        if (HEAP_START..=HEAP_START + most).contains(&wanted) {
            let dropped = wanted.next_multiple_of(PAGE)..self.layout.heap_end;
            for page in dropped.step_by(PAGE as usize) {
                self.release(page);
            }
            self.layout.heap_end = wanted;
        }
        self.layout.heap_end
    }

    /// Sets the rights of pages of code. Other pages keep theirs, and the answer is then false.
    pub fn protect_code(&mut self, engine: &mut Engine, range: Range<u64>, rights: Rights) -> bool {
        let pages = range.step_by(PAGE as usize);
        if !pages.clone().all(|page| self.layout.area(page).is_some_and(|(_, first)| first.execute)) {
            return false;
        }
        for address in pages {
            if let Some(page) = self.resident(engine, address) {
                let had_code = page.rights.execute;
                (page.rights, page.changed) = (rights, true);
                self.stale_code |= had_code != rights.execute;
            }
        }
        self.has_had_writable_code |= rights.write;
        self.stale_pages = true;
        true
    }

    /// The page at `address`, for the guest to use. It may write to code only if `patching`.
    pub fn open(&mut self, engine: &mut Engine, address: u64, patching: bool) -> Option<Page> {
        let entry = self.resident(engine, address)?;
        let mut page = *entry;
        page.rights.write &= patching || !page.rights.execute;
        entry.changed |= page.rights.write;
        if page.rights.write && page.is_code && !self.unpatched.contains_key(&address) {
            self.unpatched.insert(address, self.page_bytes(engine, address));
        }
        Some(page)
    }

    pub fn all_code(&self) -> Vec<Range<u64>> {
        self.layout.areas.iter().filter(|(_, rights)| rights.execute).map(|(area, _)| area.clone()).collect()
    }

    pub fn rights(&self, address: u64) -> Option<Rights> {
        let page = self.pages.get(&page_of(address));
        page.map(|page| page.rights).or_else(|| Some(self.layout.area(address)?.1))
    }

    /// Whether the guest has all these bytes, and, if `writing`, whether they are data that it may change.
    pub fn has(&self, mut address: u64, length: u64, writing: bool) -> bool {
        let end = address.saturating_add(length);
        while address < end {
            match self.layout.area(address) {
                Some((area, rights)) if !writing || rights == DATA => address = area.end,
                _ => return false,
            }
        }
        true
    }

    /// Fills `bytes`, up to the first address that does not exist.
    pub fn read(&self, engine: &Engine, mut address: u64, mut bytes: &mut [u8]) -> Result<(), Error> {
        while !bytes.is_empty() {
            let (part, rest) = bytes.split_at_mut(bytes.len().min((PAGE - address % PAGE) as usize));
            match self.pages.get(&page_of(address)) {
                Some(page) => engine.mem_read(page.frame + address % PAGE, part)?,
                None if self.layout.area(address).is_some() => self.layout.first_contents(address, part),
                None => return Err(Error::Unmapped(address)),
            }
            (address, bytes) = (address + part.len() as u64, rest);
        }
        Ok(())
    }

    /// Writes whatever the rights are.
    pub fn write(&mut self, engine: &mut Engine, mut address: u64, mut bytes: &[u8]) -> Result<(), Error> {
        while !bytes.is_empty() {
            let (part, rest) = bytes.split_at(bytes.len().min((PAGE - address % PAGE) as usize));
            let page = self.resident(engine, page_of(address)).ok_or(Error::Unmapped(address))?;
            page.changed = true;
            engine.mem_write(page.frame + address % PAGE, part)?;
            self.stale_code |= page.is_code;
            (address, bytes) = (address + part.len() as u64, rest);
        }
        Ok(())
    }

    pub fn page_bytes(&self, engine: &Engine, page: u64) -> Box<PageBytes> {
        let mut bytes = Box::new([0; PAGE as usize]);
        let _ = self.read(engine, page, &mut bytes[..]);
        bytes
    }

    /// What has changed in the code since this was last asked.
    pub fn take_patches(&mut self, engine: &Engine) -> Vec<Patch> {
        let mut patches: Vec<Patch> = Vec::new();
        for (page, before) in std::mem::take(&mut self.unpatched) {
            self.stale_pages = true;
            let after = self.page_bytes(engine, page);
            for (address, (&old, &new)) in (page..).zip(before.iter().zip(after.iter())).filter(|(_, (a, b))| a != b) {
                match patches.last_mut().filter(|last| last.address + last.after.len() as u64 == address) {
                    Some(last) => {
                        last.before.push(old);
                        last.after.push(new);
                    }
                    None => patches.push(Patch { address, before: vec![old], after: vec![new] }),
                }
            }
        }
        patches
    }

    pub fn save(&self, engine: &Engine) -> Saved {
        let changed = self.pages.iter().filter(|(_, page)| page.changed);
        let pages = changed.map(|(&address, page)| (address, (page.rights, self.page_bytes(engine, address))));
        Saved { layout: self.layout.clone(), pages: pages.collect() }
    }

    pub fn restore(&mut self, engine: &mut Engine, saved: &Saved) {
        let (now, then) = (&self.layout.images, &saved.layout.images);
        let same_images = now.len() == then.len() && now.iter().zip(then).all(|(a, b)| a.is(b));
        let outdated = self.pages.iter().filter(|(_, page)| page.changed || !same_images);
        for address in outdated.map(|(&address, _)| address).collect::<Vec<_>>() {
            self.release(address);
        }
        self.stale_code |= !same_images;
        self.layout = saved.layout.clone();
        for (&address, (rights, bytes)) in &saved.pages {
            let _ = self.write(engine, address, &bytes[..]);
            self.pages.entry(address).and_modify(|page| page.rights = *rights);
        }
        self.stale_pages = true;
    }

    fn resident(&mut self, engine: &mut Engine, address: u64) -> Option<&mut Page> {
        if !self.pages.contains_key(&address) {
            let (_, rights) = self.layout.area(address)?;
            let frame = self.free_frames.pop().unwrap_or_else(|| {
                self.unused_frames += PAGE;
                self.unused_frames - PAGE
            });
            engine.mem_write(frame, &self.page_bytes(engine, address)[..]).ok()?;
            self.pages.insert(address, Page { frame, rights, is_code: rights.execute, changed: false });
        }
        self.pages.get_mut(&address)
    }

    fn release(&mut self, address: u64) {
        if let Some(page) = self.pages.remove(&address) {
            self.free_frames.push(page.frame);
            self.stale_pages = true;
            self.stale_code |= page.is_code;
        }
    }
}

impl Layout {
    fn reserve(&mut self, pages: Range<u64>, rights: Rights) -> Result<(), Error> {
        let reserved = self.reserved + (pages.end - pages.start);
        if reserved + (self.heap_end - HEAP_START) > MEMORY_LIMIT {
            return Err(Error::OutOfMemory);
        }
        self.reserved = reserved;
        self.areas.push((pages, rights));
        Ok(())
    }

    /// Where two segments share a page, the later one decides its rights, as on Linux.
    fn area(&self, address: u64) -> Option<(Range<u64>, Rights)> {
        let heap = (HEAP_START..self.heap_end.next_multiple_of(PAGE), DATA);
        self.areas.iter().chain([&heap]).rfind(|(area, _)| area.contains(&address)).cloned()
    }

    /// What the executables put at `address`.
    fn first_contents(&self, address: u64, bytes: &mut [u8]) {
        bytes.fill(0);
        for segment in self.images.iter().flat_map(Executable::segments) {
            let start = address.max(segment.address);
            let end = (address + bytes.len() as u64).min(segment.address + segment.bytes.len() as u64);
            if start < end {
                let within = |base: u64| (start - base) as usize..(end - base) as usize;
                bytes[within(address)].copy_from_slice(&segment.bytes[within(segment.address)]);
            }
        }
    }
}
