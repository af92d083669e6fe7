// What a program that hosts the service needs of its process, whatever it inherited.
#pragma once

namespace counters {

/// Call it first in main.
void prepare_process();

}  // namespace counters
