// Finds what the cache knows about an address of the program. Most lookups are near the one before,
// so it is kept by page, where a single hash table would miss the processor's cache every time.
#pragma once

#include <memory_resource>
#include <unordered_map>

#include "translator/code/exits.hpp"
#include "translator/code/trace.hpp"
#include "translator/host/system.hpp"

namespace counters::translator {

struct Link;

/// Everything that is known about one Key.
struct Target {
  Key key;
  Target* next_in_bucket;
  Address code = 0;  ///< 0 while there is no translation.
  Address stub = 0;  ///< Leaves the cache. Links go here while there is no translation.
  Link* links = nullptr;
  Target* next_in_trace = nullptr;
};

/// Nothing in it is freed before all of it is.
class CodeIndex {
 public:
  /// Null if nothing is known.
  Target* find(Key key) {
    Target* target = bucket_of(key);
    while (target != nullptr && target->key != key) target = target->next_in_bucket;
    return target;
  }

  Target& operator[](Key key) {
    if (Target* known = find(key)) return *known;
    Target*& bucket = bucket_of(key);
    return *(bucket = keep(Target{key, bucket}));
  }

  void add(Trace& trace) {
    trace.next_in_page = std::exchange(page_of(trace.begin).traces, &trace);
  }

  /// Calls `visit` with the list of traces of each page that lies in the range, even in part.
  template <class Visit>
  void for_pages(Address begin, Address end, const Visit& visit) {
    begin = page_start(begin);
    if ((end - begin) / kPageBytes < pages_.size()) {
      for (Address page = begin; page < end; page += kPageBytes) {
        if (const auto found = pages_.find(page); found != pages_.end())
          visit(found->second.traces);
      }
      return;
    }
    for (auto& [start, page] : pages_) {
      if (start >= begin && start < end) visit(page.traces);
    }
  }

  template <class Value>
  Value* allocate(std::size_t count) {
    return std::pmr::polymorphic_allocator<Value>(&memory_).allocate(count);
  }

  template <class Value>
  Value* keep(const Value& value) {
    return new (allocate<Value>(1)) Value(value);
  }

 private:
  static constexpr Address kBucketBytes = 32;
  struct Page {
    Trace* traces = nullptr;  ///< Those that begin in it.
    Target* buckets[kPageBytes / kBucketBytes] = {};
  };

  Page& page_of(Address address) {
    if (std::exchange(latest_start_, page_start(address)) != page_start(address))
      latest_ = &pages_[latest_start_];
    return *latest_;
  }
  Target*& bucket_of(Key key) {
    return page_of(address_of(key)).buckets[key % kPageBytes / kBucketBytes];
  }

  std::pmr::monotonic_buffer_resource memory_{(2 << 20) - kPageBytes};
  std::pmr::unordered_map<Address, Page> pages_{&memory_};
  Address latest_start_ = 0;
  Page* latest_ = &pages_[0];
};

}  // namespace counters::translator
