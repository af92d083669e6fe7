#include "translator/runtime/memory_calls.hpp"

#include <sys/mman.h>
#include <sys/shm.h>

namespace counters::translator {
namespace {

void note_mapping(Process& process, const SystemCall& call, Address begin) {
  const auto [hint, bytes, protection, flags, descriptor, offset] = call.arguments;
  const Mapping mapping{page_end(begin + bytes), static_cast<int>(protection),
                        (flags & MAP_SHARED) != 0};
  const bool had_code =
      (flags & MAP_ANONYMOUS) != 0
          ? process.space.add(begin, mapping)
          : process.space.add_file(begin, mapping, static_cast<int>(descriptor), offset);
  if (had_code) process.cache.retire(begin, mapping.end);
}

void note_unmapping(Process& process, Address begin, Address end) {
  if (process.space.remove(begin, end)) process.cache.retire(begin, end);
}

void note_move(Process& process, const SystemCall& call, Address begin) {
  const Address old_begin = call.arguments[0];
  const auto old = process.space.find(old_begin);
  const Address end = page_end(begin + call.arguments[2]);
  if ((call.arguments[3] & MREMAP_DONTUNMAP) == 0)
    note_unmapping(process, old_begin, page_end(old_begin + call.arguments[1]));
  note_unmapping(process, begin, end);
  if (old) process.space.add(begin, {end, old->second.protection, old->second.is_shared});
}

void note_attachment(Process& process, const SystemCall& call, Address begin) {
  shmid_ds segment{};
  system_call(SYS_shmctl, call.arguments[0], IPC_STAT, &segment);
  const Address end = page_end(begin + segment.shm_segsz);
  note_unmapping(process, begin, end);
  process.space.add(begin,
                    {end, (call.arguments[2] & SHM_EXEC) != 0 ? PROT_EXEC : PROT_READ, true});
}

void note_detachment(Process& process, Address begin) {
  if (const auto found = process.space.find(begin))
    note_unmapping(process, begin, found->second.end);
}

void note_protection(Thread& thread, Address begin, Address end, int protection) {
  if ((protection & PROT_GROWSDOWN) != 0) begin = std::min(begin, thread.tally->stack_floor);
  if (thread.process.space.protect(begin, end, protection & ~PROT_GROWSDOWN))
    thread.process.cache.retire(begin, end);
}

}  // namespace

long do_memory_call(Thread& thread, SystemCall call) {
  Process& process = thread.process;
  const bool sets_protection =
      call.number == SYS_mmap || call.number == SYS_mprotect || call.number == SYS_pkey_mprotect;
  Address& protection = call.arguments[2];
  // Code must be readable to be translated.
  if (sets_protection && (protection & PROT_EXEC) != 0) protection |= PROT_READ;
  // Held during the call, so that the record changes in the same order as the mappings.
  const std::lock_guard lock(process.lock);
  const long result = system_call(call);
  if (is_error(result)) return result;
  const Address begin = call.arguments[0], end = page_end(begin + call.arguments[1]);
  if (call.number == SYS_mmap)
    note_mapping(process, call, result);
  else if (call.number == SYS_mremap)
    note_move(process, call, result);
  else if (call.number == SYS_shmat)
    note_attachment(process, call, result);
  else if (call.number == SYS_shmdt)
    note_detachment(process, begin);
  else if (call.number == SYS_munmap)
    note_unmapping(process, begin, end);
  else if (sets_protection)
    note_protection(thread, begin, end, static_cast<int>(protection));
  else if (process.space.has_code(begin, end))
    process.cache.retire(begin, end);
  return result;
}

}  // namespace counters::translator
