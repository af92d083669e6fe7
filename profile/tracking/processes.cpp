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

// A main thread that has ended shows no mappings, though the others go on.
void Processes::adopt(engine::Task task) {
  if (live_.contains(task.process)) return;
  for (const Mapping& mapping : read_code_mappings(task.thread)) {
    map(task.process, mapping, 0);
    if (!mapping.is_anonymous()) module_of(task.thread, mapping);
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

void Processes::map(pid_t process, Mapping mapping, std::uint64_t time) {
  Process& own = process_of(process);
  if (mapping.is_anonymous() && !own.perf_map) own.perf_map.emplace(process, started_);
  mapping.process = process;
  if (time > 0) {
    mapping.time =
        std::chrono::system_clock::now() - std::chrono::nanoseconds(monotonic_ns() - time);
    opened_.erase({mapping.inode, mapping.path});  // The file may have been overwritten.
  }
  own.space.add(std::move(mapping));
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

Module& Processes::module_of(pid_t thread, const Mapping& mapping) {
  Module*& module = opened_[{mapping.inode, mapping.path}];
  if (module == nullptr) module = &open_module(thread, mapping, reader_.modules);
  return *module;
}

std::optional<Location> Processes::locate(engine::Task task, Process& process,
                                          std::uint64_t address) {
  const Mapping* mapping = process.space.find(address);
  if (mapping == nullptr) return std::nullopt;
  if (mapping->is_anonymous()) {
    if (!process.perf_map) process.perf_map.emplace(task.process, started_);
    process.generated.try_emplace(address);
    if (const auto parent = live_.find(mapping->process);
        mapping->process != task.process && parent != live_.end()) {
      parent->second.generated.try_emplace(address);
      generators_[{process.number, address}] = parent->second.number;
    }
    return Location{nullptr, address, process.number};
  }
  Module& module = module_of(task.thread, *mapping);
  const std::uint64_t offset = address - mapping->range.start + mapping->offset;
  return Location{&module,
                  module.file() != nullptr ? module.file()->address_at_offset(offset) : offset};
}

StackId Processes::stack_of(const Record& sample, StackTable& stacks) {
  Unwinder::Stack found;
  if (sample.snapshot) {
    adopt({sample.process, sample.thread});  // In case the record of its fork was lost.
    Process& process = process_of(sample.process);
    found = reader_.unwinder.unwind(*sample.snapshot, [&](std::uint64_t address) {
      return locate({sample.process, sample.thread}, process, address);
    });
  }
  // Within an exec or an exit, the kernel works for a thread that has no stack.
  if (sample.kind != Record::kSample && (found.frames.empty() || sample.snapshot->stack.empty()))
    return kEmptyStack;
  if (found.frames.empty()) found.frames = {{&reader_.modules.named("[unknown]")}};
  const Location cut{&reader_.modules.named(kStackCut)};
  StackId stack = found.is_whole ? kEmptyStack : stacks.push(kEmptyStack, cut);
  for (auto frame = found.frames.rbegin(); frame != found.frames.rend(); ++frame) {
    if (!stacks.has_room_for(stack, *frame))
      return stacks.push(stacks.push(kEmptyStack, cut), found.frames.front());
    stack = stacks.push(stack, *frame);
  }
  return stack;
}

void Processes::finish(Execution& execution) {
  while (!live_.empty()) end(live_.begin()->first);
  const std::vector<Location>& locations = execution.stacks.locations();
  for (LocationId id = 0; id < locations.size(); ++id) {
    if (locations[id].module != nullptr) continue;
    const std::pair place(locations[id].owner, locations[id].address);
    auto known = named_.find(place);
    if (known == named_.end() && generators_.contains(place))
      known = named_.find({generators_[place], place.second});
    execution.named[id] =
        known != named_.end() ? known->second : Location{&reader_.modules.named(kAnonymousCode)};
  }
}

}  // namespace counters::profile
