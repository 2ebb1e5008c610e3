// Speaks the runner protocol on libprotobuf and generated C++ code.

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/message.h>
#include <google/protobuf/util/field_comparator.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "protocol.h"

namespace protobuf = google::protobuf;

// Lite messages are in no descriptor pool, so lite_types.cc lists them.
const protobuf::MessageLite* FindLitePrototype(const std::string& type);

namespace {

using namespace protocol;

const protobuf::MessageLite* FindPrototype(const std::string& type) {
  const auto* descriptor = protobuf::DescriptorPool::generated_pool()->FindMessageTypeByName(type);
  return descriptor ? protobuf::MessageFactory::generated_factory()->GetPrototype(descriptor)
                    : FindLitePrototype(type);
}

std::unique_ptr<protobuf::MessageLite> Decode(const protobuf::MessageLite& prototype,
                                              const std::string& data) {
  std::unique_ptr<protobuf::MessageLite> message(prototype.New());
  if (!message->ParseFromString(data)) throw std::runtime_error("ParseFromString failed");
  return message;
}

std::string Encode(const protobuf::MessageLite& message, bool deterministic = false) {
  std::string data;
  {
    protobuf::io::StringOutputStream stream(&data);
    protobuf::io::CodedOutputStream coded(&stream);
    coded.SetSerializationDeterministic(deterministic);
    if (!message.SerializeToCodedStream(&coded)) throw std::runtime_error("serializing failed");
  }
  return data;
}

bool Equal(const protobuf::Message& first, const protobuf::Message& second) {
  protobuf::util::DefaultFieldComparator comparator;
  comparator.set_treat_nan_as_equal(true);
  protobuf::util::MessageDifferencer differencer;
  differencer.set_field_comparator(&comparator);
  return differencer.Compare(first, second);
}

template <typename JsonStatus>  // Its type depends on the version.
void Require(const JsonStatus& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

Answer PerformWithReflection(const std::string& operation, const protobuf::Message& prototype,
                             const std::string& input) {
  std::unique_ptr<protobuf::Message> fresh(prototype.New());
  if (operation == "from-json") {
    Require(protobuf::util::JsonStringToMessage(input, fresh.get()));
    return {kDone, Encode(*fresh)};
  }
  const auto decoded = Decode(prototype, input);
  const auto& message = static_cast<const protobuf::Message&>(*decoded);
  if (operation == "to-json") {
    std::string json;
    Require(protobuf::util::MessageToJsonString(message, &json));
    return {kDone, json};
  }
  if (operation == "clone") {
    fresh->CopyFrom(message);
    return {kDone, Encode(*fresh), Equal(*fresh, message) ? "equal" : "unequal"};
  }
  return {kSkipped, "", "no operation " + operation};
}

Answer Perform(const Request& request) {
  const auto& [operation, type, input, argument] = request;
  const protobuf::MessageLite* prototype = FindPrototype(type);
  if (!prototype) return {kSkipped, "", "no generated class for " + type};
  if (operation == "roundtrip" || operation == "deterministic") {
    return {kDone, Encode(*Decode(*prototype, input), operation == "deterministic")};
  }
  if (operation == "merge") {
    const auto message = Decode(*prototype, input);
    message->CheckTypeAndMergeFrom(*Decode(*prototype, argument));
    return {kDone, Encode(*message)};
  }
  if (operation == "size") {
    const auto message = Decode(*prototype, input);
    const size_t size = message->ByteSizeLong();
    return {kDone, Encode(*message), std::to_string(size)};
  }
  const auto* full = dynamic_cast<const protobuf::Message*>(prototype);
  if (!full) return {kSkipped, "", "the lite runtime has neither JSON nor a comparison"};
  return PerformWithReflection(operation, *full, input);
}

}  // namespace

int main() { protocol::Serve(Perform); }
