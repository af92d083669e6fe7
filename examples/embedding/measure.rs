//! Counts a span and marks regions from Rust, through libcounters' C API.
use std::ffi::{CStr, CString};
use std::marker::PhantomData;
use std::os::raw::{c_char, c_int, c_void};

#[repr(C)]
struct Error {
    code: c_int,
    message: [c_char; 508],
}

#[link(name = "counters")]
extern "C" {
    fn counters_open(events: *const c_char, error: *mut Error) -> *mut c_void;
    fn counters_close(group: *mut c_void);
    fn counters_start(group: *mut c_void);
    fn counters_stop(group: *mut c_void);
    fn counters_value(group: *const c_void, event: *const c_char, value: *mut f64) -> bool;
    fn counters_reason(group: *const c_void, event: *const c_char) -> *const c_char;
    fn counters_region_begin(name: *const c_char) -> bool;
    fn counters_region_end(name: *const c_char) -> bool;
    fn counters_region_value(path: *const c_char, event: *const c_char, value: *mut f64) -> bool;
}

fn to_c(text: &str) -> CString {
    CString::new(text).expect("a name has no NUL")
}

unsafe fn from_c(text: *const c_char) -> String {
    CStr::from_ptr(text).to_string_lossy().into_owned()
}

/// Counts the thread that opened it. The raw pointer keeps it from being sent to another.
struct Group(*mut c_void);

impl Group {
    fn open(events: &str) -> Result<Group, String> {
        let mut error = Error { code: 0, message: [0; 508] };
        let group = unsafe { counters_open(to_c(events).as_ptr(), &mut error) };
        if group.is_null() {
            return Err(unsafe { from_c(error.message.as_ptr()) });
        }
        Ok(Group(group))
    }

    fn measure<T>(&mut self, work: impl FnOnce() -> T) -> T {
        unsafe { counters_start(self.0) };
        let result = keep(work());
        unsafe { counters_stop(self.0) };
        result
    }

    /// The count, or why there is none.
    fn value(&self, event: &str) -> Result<f64, String> {
        let (event, mut value) = (to_c(event), 0.0);
        if unsafe { counters_value(self.0, event.as_ptr(), &mut value) } {
            return Ok(value);
        }
        Err(unsafe { from_c(counters_reason(self.0, event.as_ptr())) })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        unsafe { counters_close(self.0) }
    }
}

/// Counts until it is dropped, on the same thread.
struct Region(Option<CString>, PhantomData<*const ()>);

impl Region {
    fn begin(name: &str) -> Region {
        let name = to_c(name);
        let has_begun = unsafe { counters_region_begin(name.as_ptr()) };
        Region(if has_begun { Some(name) } else { None }, PhantomData)
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        if let Some(name) = &self.0 {
            unsafe { counters_region_end(name.as_ptr()) };
        }
    }
}

/// Makes the compiler finish computing `value` here. From Rust 1.66 on, use std::hint::black_box.
fn keep<T>(value: T) -> T {
    unsafe { std::arch::asm!("/* {0} */", in(reg) &value, options(nostack, preserves_flags)) };
    value
}

fn job() -> Vec<u64> {
    let mut numbers: Vec<u64> = {
        let _region = Region::begin("fill");
        keep((0..2_000_000).map(|index| index * 7919 % 100_003).collect())
    };
    let _region = Region::begin("sort");
    numbers.sort_unstable();
    keep(numbers)
}

fn main() {
    let mut events: Vec<String> = std::env::args().skip(1).collect();
    if events.is_empty() {
        events = vec!["cycles".into(), "instructions".into(), "page-faults".into()];
    }
    let mut group = Group::open(&events.join(",")).unwrap_or_else(|message| {
        eprintln!("{message}");
        std::process::exit(2)
    });
    drop(Region::begin("warm-up")); // A thread's first region opens its events, which takes a while.

    group.measure(job);

    for event in &events {
        match group.value(event) {
            Ok(value) => println!("{event}: {value:.0}"),
            Err(reason) => println!("{event}: none, as {reason}"),
        }
    }
    let (path, event, mut faults) = (to_c("fill"), to_c("page-faults"), 0.0);
    if unsafe { counters_region_value(path.as_ptr(), event.as_ptr(), &mut faults) } {
        println!("page-faults in fill: {faults:.0}");
    }
}
