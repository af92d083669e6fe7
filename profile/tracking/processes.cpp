#include "profile/tracking/processes.hpp"

#include "profile/stacks/process_files.hpp"

namespace counters::profile {

Processes::Processes(CodeReader& reader, std::chrono::system_clock::time_point started)
    : reader_(reader), started_(started) {}

Processes::~Processes() {
  while (!live_.empty()) end(live_.begin()->first);
}

Processes::Process& Processes::process_of(pid_t id) {
  const auto [known, is_new] = live_.try_emplace(id);
  if (is_new) known->second.number = ++numbered_;
  return known->second;
}

void Processes::adopt(pid_t process) {
  if (live_.contains(process)) return;
  process_of(process);
  for (const Mapping& mapping : read_code_mappings(process)) {
    map(process, mapping);
    if (!mapping.is_anonymous()) module_of(process, mapping);
  }
}

void Processes::fork(pid_t parent, pid_t child) {
  end(child);
  process_of(child).space = process_of(parent).space;
}

void Processes::exec(pid_t process) {
  end(process);
  process_of(process);
}

void Processes::map(pid_t process, const Mapping& mapping) {
  Process& own = process_of(process);
  if (mapping.is_anonymous() && !own.perf_map) own.perf_map.emplace(process, started_);
  own.space.add(mapping);
}

// A JVM writes its map only as it ends.
void Processes::end(pid_t process) {
  auto ended = live_.extract(process);
  if (!ended || !ended.mapped().perf_map) return;
  Process& own = ended.mapped();
  const std::optional<std::string> refusal = own.perf_map->read(own.generated);
  if (refusal && !own.generated.empty() && reader_.refused_maps.size() < 3)
    reader_.refused_maps.insert(*refusal);
  own.perf_map->remove_if_caused_by(reader_.switches, reader_.folder);
  for (const auto& [address, text] : own.generated) {
    if (text.empty()) continue;
    const GeneratedName name = parse_generated_name(text);
    Module& module = reader_.modules.named(name.module);
    named_[{own.number, address}] = {&module, module.address_of_name(name.function)};
  }
}

Module& Processes::module_of(pid_t process, const Mapping& mapping) {
  Module*& module = opened_[{mapping.inode, mapping.path}];
  if (module == nullptr) module = &open_module(process, mapping, reader_.modules);
  return *module;
}

std::optional<Location> Processes::locate(pid_t id, Process& process, std::uint64_t address) {
  const Mapping* mapping = process.space.find(address);
  if (mapping == nullptr) return std::nullopt;
  if (mapping->is_anonymous()) {
    if (!process.perf_map) process.perf_map.emplace(id, started_);
    process.generated.try_emplace(address);
    return Location{nullptr, address, process.number};
  }
  Module& module = module_of(id, *mapping);
  const std::uint64_t offset = address - mapping->range.start + mapping->offset;
  return Location{&module,
                  module.file() != nullptr ? module.file()->address_at_offset(offset) : offset};
}

StackId Processes::stack_of(const Record& sample, StackTable& stacks) {
  Unwinder::Stack found;
  if (sample.snapshot) {
    adopt(sample.process);  // In case the record of its fork was lost.
    Process& process = process_of(sample.process);
    found = reader_.unwinder.unwind(*sample.snapshot, [&](std::uint64_t address) {
      return locate(sample.process, process, address);
    });
  }
  // Within an exec or an exit, the kernel works for a thread that has no stack.
  if (sample.kind != Record::kSample && (found.frames.empty() || sample.snapshot->stack.empty()))
    return kEmptyStack;
  if (found.frames.empty()) found.frames = {{&reader_.modules.named("[unknown]")}};
  if (stacks.is_full()) found = {{found.frames.front()}};
  StackId stack = kEmptyStack;
  if (!found.is_whole) stack = stacks.push(stack, {&reader_.modules.named(kStackCut)});
  for (auto frame = found.frames.rbegin(); frame != found.frames.rend(); ++frame)
    stack = stacks.push(stack, *frame);
  return stack;
}

void Processes::finish(Execution& execution) {
  while (!live_.empty()) end(live_.begin()->first);
  const std::vector<Location>& locations = execution.stacks.locations();
  for (LocationId id = 0; id < locations.size(); ++id) {
    if (locations[id].module != nullptr) continue;
    const auto known = named_.find({locations[id].owner, locations[id].address});
    execution.named[id] =
        known != named_.end() ? known->second : Location{&reader_.modules.named(kAnonymousCode)};
  }
}

}  // namespace counters::profile
