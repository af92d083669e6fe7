#include "translator/code/cache.hpp"

#include <sys/mman.h>

#include "translator/host/system.hpp"

namespace counters::translator {

struct Link {
  JumpSite site;
  const Trace* owner;
  Link* next;
};

struct Check {
  Branch kind;
  Address address, code;
  JumpSite on_mismatch;
  Check* next_in_bucket = nullptr;
  Check* next_in_trace = nullptr;
};

namespace {

constexpr std::size_t kHotBytes = 64 << 20, kColdBytes = 28 << 20, kConstantBytes = 4 << 20;
constexpr std::size_t kCacheBytes = kHotBytes + kColdBytes + kConstantBytes;
constexpr std::size_t kMostTraces = 1 << 19;

void publish(Address& entry, Address code) {
  std::atomic_ref(entry).store(code, std::memory_order_release);
}

}  // namespace

bool Cache::allocate() {
  start_ = to_word(map_memory(kCacheBytes, PROT_EXEC));
  // At a low address, an entry can be named by an index and a constant.
  tables_ = static_cast<Tables*>(map_memory(sizeof(Tables), 0, MAP_32BIT));
  traces_ = static_cast<const Trace**>(map_memory(kMostTraces * sizeof(void*)));
  if (start_ == 0 || tables_ == nullptr || traces_ == nullptr) return false;
  system_call(SYS_madvise, start_, kCacheBytes, MADV_HUGEPAGE);
  system_call(SYS_madvise, tables_, sizeof(Tables), MADV_HUGEPAGE);
  clear();
  return true;
}

void Cache::clear() {
  hot = Emitter(start_);
  cold = Emitter(start_ + kHotBytes);
  constants = Emitter(start_ + kHotBytes + kColdBytes);
  trace_count_ = 0;
  index_.emplace();
  const Memory leave = absolute(constants.constant(leave_));
  for (int exit = 0; exit < kExitKinds; ++exit) {
    exits_[exit] = cold.here();
    cold.mov(kSavedRcx, kRcx);
    if (exit < kBranchKinds) misses_[exit] = cold.here();  // There, rcx has been saved already.
    cold.mov(kRcx, static_cast<std::uint64_t>(exit));
    cold.jmp(leave);
  }
  for (int kind = 0; kind < kBranchKinds; ++kind) {
    std::ranges::fill(tables_->code[kind], misses_[kind]);
  }
  system_call(SYS_madvise, tables_->checks, sizeof tables_->checks, MADV_DONTNEED);
}

bool Cache::is_full() const {
  return hot.here() + 2 * kLongestTrace > start_ + kHotBytes ||
         cold.here() + 2 * kLongestTrace > start_ + kHotBytes + kColdBytes ||
         constants.here() + 2 * kLongestTrace > start_ + kCacheBytes ||
         trace_count_ + 2 > kMostTraces;
}

bool Cache::contains(Address code) const { return code - start_ < kCacheBytes; }

const Trace* Cache::trace_at(Address code) const {
  const std::span traces(traces_, trace_count_);
  const auto found = std::ranges::upper_bound(traces, code, {}, &Trace::code_end);
  return found != traces.end() && (*found)->code <= code ? *found : nullptr;
}

Address Cache::translation_of(Key key) const {
  const Target* target = index_->find(key);
  return target == nullptr ? 0 : target->code;
}

Memory Cache::table_entry(Branch kind) const {
  const Address table = to_word(tables_->code[static_cast<int>(kind)]);
  return {.offset = static_cast<std::int64_t>(table), .index = kRcx, .scale = sizeof(Address)};
}

void Cache::begin_trace(Address begin, const CodeOrigin& origin) {
  writing_ = index_->keep(
      Trace{.begin = begin, .code = hot.here(), .module = origin.module, .bias = origin.bias});
}

void Cache::end_trace(Address end, std::span<const Mark> marks) {
  Trace& trace = *std::exchange(writing_, nullptr);
  Mark* kept = index_->allocate<Mark>(marks.size());
  trace.marks = {kept, std::ranges::copy(marks, kept).out};
  trace.end = end;
  trace.code_end = hot.here();
  traces_[trace_count_] = &trace;
  ++trace_count_;
  if (end != trace.begin) index_->add(trace);
  for (const auto& [target, code] : defined_) {
    target->code = code;
    target->next_in_trace = std::exchange(trace.targets, target);
    point_links(*target, code);
  }
  defined_.clear();
  for (Check* check = trace.checks; check != nullptr; check = check->next_in_trace) chain(*check);
}

void Cache::define(Key key) {
  Target& target = (*index_)[key];
  if (target.code == 0) defined_.emplace_back(&target, hot.here());
}

void Cache::link(JumpSite site, Key key) {
  Target& target = (*index_)[key];
  if (target.stub == 0) {
    target.stub = cold.here();
    cold.mov(kSavedR11, kR11);
    cold.mov(kR11, key);
    cold.jmp().point_to(exit_for(Exit::kUnlinked));
  }
  target.links = index_->keep(Link{site, writing_, target.links});
  site.point_to(target.code != 0 ? target.code : target.stub);
}

void Cache::point_links(Target& target, Address code) {
  for (Link** link = &target.links; *link != nullptr;) {
    // A thread may still be in a retired trace. Make it leave, and forget the link.
    const bool is_dead = (*link)->owner->is_retired;
    (*link)->site.point_to(is_dead ? target.stub : code);
    if (is_dead)
      *link = (*link)->next;
    else
      link = &(*link)->next;
  }
}

void Cache::write_check(Branch kind, Address address) {
  // Neither lea nor the jump changes the flags.
  const Address code = hot.here();
  if (const auto negative = static_cast<std::int64_t>(-address); fits_32_bits(negative)) {
    hot.lea(kRcx, {.base = kR11, .offset = negative});
  } else {
    hot.mov(kRcx, -address);
    hot.lea(kRcx, {.base = kRcx, .index = kR11});
  }
  writing_->checks = index_->keep(
      Check{kind, address, code, hot.jmp_unless_rcx_is_zero(), nullptr, writing_->checks});
  hot.mov(kRcx, kSavedRcx);
  hot.mov(kR11, kSavedR11);
}

bool Cache::has_check(Branch kind, Address address) const {
  const Check* check = tables_->checks[static_cast<int>(kind)][address % kBuckets];
  while (check != nullptr && check->address != address) check = check->next_in_bucket;
  return check != nullptr;
}

void Cache::chain(Check& check) {
  const auto kind = static_cast<int>(check.kind);
  const std::size_t bucket = check.address % kBuckets;
  check.on_mismatch.point_to(tables_->code[kind][bucket]);
  check.next_in_bucket = std::exchange(tables_->checks[kind][bucket], &check);
  publish(tables_->code[kind][bucket], check.code);
}

void Cache::unchain(const Check& check) {
  const auto kind = static_cast<int>(check.kind);
  const std::size_t bucket = check.address % kBuckets;
  const Address next = check.next_in_bucket != nullptr ? check.next_in_bucket->code : misses_[kind];
  Check* before = tables_->checks[kind][bucket];
  if (before == &check) {
    tables_->checks[kind][bucket] = check.next_in_bucket;
    publish(tables_->code[kind][bucket], next);
    return;
  }
  while (before->next_in_bucket != &check) before = before->next_in_bucket;
  before->next_in_bucket = check.next_in_bucket;
  before->on_mismatch.point_to(next);
}

void Cache::retire(Trace& trace) {
  if (std::exchange(trace.is_retired, true)) return;
  for (Target* target = trace.targets; target != nullptr; target = target->next_in_trace) {
    target->code = 0;
    point_links(*target, target->stub);
  }
  for (const Check* check = trace.checks; check != nullptr; check = check->next_in_trace)
    unchain(*check);
}

void Cache::retire(Address begin, Address end) {
  // A trace's last instruction may reach into the next page.
  index_->for_pages(std::max(begin, kPageBytes) - kPageBytes, end, [&](Trace*& first) {
    for (Trace** trace = &first; *trace != nullptr;) {
      if ((*trace)->begin < end && (*trace)->end > begin) retire(**trace);
      if ((*trace)->is_retired)
        *trace = (*trace)->next_in_page;
      else
        trace = &(*trace)->next_in_page;
    }
  });
}

void Cache::retire_all() { retire(0, UINT64_MAX); }

}  // namespace counters::translator
