#include "proto/framing.hpp"

#include <random>

#include "tests/support/scratch.hpp"

namespace counters {
namespace {

TEST(Framing, ResponsesOfAnySizeSurviveAnyCuts) {
  std::mt19937 random(2);
  const std::vector<std::size_t> lengths{
      0,       127, 128, kMaxFrameBytes - 8, kMaxFrameBytes - 7, 2 * (kMaxFrameBytes - 64) - 8,
      3500000, 1};
  std::string stream;
  for (const std::size_t length : lengths) {
    v1::Run run;
    run.set_label(std::string(length, 'x'));
    stream += frame_response(wrap_run(run.SerializeAsString()));
  }
  ResponseReader reader;
  std::vector<std::size_t> received;
  for (std::size_t at = 0, cut = 0; at < stream.size(); at += cut) {
    cut = 1 + random() % (random() % 2 == 0 ? 3 : 100000);
    reader.feed(std::string_view(stream).substr(at, cut));
    while (const auto response = reader.next()) {
      ASSERT_TRUE(response->has_run());
      received.push_back(response->run().label().size());
    }
  }
  EXPECT_EQ(received, lengths);
}

TEST(Framing, AnOversizedFrameIsRefusedFromItsLengthAlone) {
  FrameReader reader;
  reader.feed("\x81\x80\x40");
  EXPECT_THAT(refusal_of([&] { reader.next(); }), testing::HasSubstr("1048577 bytes"));
}

TEST(Framing, AnEndlessLengthIsRefused) {
  FrameReader reader;
  reader.feed(std::string(9, '\x80'));
  EXPECT_EQ(reader.next(), std::nullopt);
  reader.feed("\x80");
  EXPECT_THAT(refusal_of([&] { reader.next(); }), testing::HasSubstr("varint"));
}

}  // namespace
}  // namespace counters
