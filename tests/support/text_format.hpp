#pragma once

#include <google/protobuf/text_format.h>

#include <stdexcept>
#include <string>

namespace counters {

template <typename Message>
Message from_text(const std::string& text) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) {
    throw std::invalid_argument(text);
  }
  return message;
}

}  // namespace counters
