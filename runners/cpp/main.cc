// Speaks the runner protocol on libprotobuf and generated C++ code.

#include <google/protobuf/arena.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/message.h>
#include <google/protobuf/util/field_comparator.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>

#include <cstdlib>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>

#include "glue.h"
#include "protocol.h"

namespace protobuf = google::protobuf;

namespace {

using namespace conformance_runner;
using namespace protocol;

bool HasOption(const std::string& name) {
  const char* options = std::getenv("CONFORMANCE_OPTIONS");
  std::istringstream words(options ? options : "");
  for (std::string word; words >> word;) {
    if (word == name) return true;
  }
  return false;
}

const MessageClass* FindClass(const std::string& type) {
  static const MessageClass* last = nullptr;  // A batch is of one type.
  if (last && type == last->full_name) return last;
  for (const MessageClass* each = kMessageClasses; each->full_name; ++each) {
    if (type == each->full_name) return last = each;
  }
  return nullptr;
}

void DecodeInto(protobuf::MessageLite& message, const std::string& data) {
  if (!message.ParseFromString(data)) throw std::runtime_error("ParseFromString failed");
}

std::unique_ptr<protobuf::MessageLite> Decode(const protobuf::MessageLite& prototype,
                                              const std::string& data) {
  std::unique_ptr<protobuf::MessageLite> message(prototype.New());
  DecodeInto(*message, data);
  return message;
}

std::string Encode(const protobuf::MessageLite& message, bool deterministic = false) {
  static const bool always = HasOption("deterministic");
  std::string data;
  {
    protobuf::io::StringOutputStream stream(&data);
    protobuf::io::CodedOutputStream coded(&stream);
    coded.SetSerializationDeterministic(deterministic || always);
    if (!message.SerializeToCodedStream(&coded)) throw std::runtime_error("serializing failed");
  }
  return data;
}

std::string Hex(const std::string& data) {
  constexpr char kDigits[] = "0123456789abcdef";
  std::string hex;
  for (const uint8_t byte : data) hex += {kDigits[byte >> 4], kDigits[byte & 15]};
  return hex;
}

std::string CopyBetweenArenas(const protobuf::MessageLite& prototype, const std::string& input) {
  protobuf::Arena second;
  protobuf::MessageLite* copy = prototype.New(&second);
  {
    protobuf::Arena first;
    protobuf::MessageLite* original = prototype.New(&first);
    DecodeInto(*original, input);
    copy->CheckTypeAndMergeFrom(*original);
  }
  return Encode(*copy);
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

Answer PerformWithReflection(const Request& request, const protobuf::Message& prototype) {
  const auto& [operation, type, input, argument] = request;
  if (operation == "descriptor") {
    protobuf::FileDescriptorProto file;
    prototype.GetDescriptor()->file()->CopyTo(&file);
    return {kDone, Encode(file)};
  }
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
  if (operation == "equal") {
    DecodeInto(*fresh, argument);
    const bool equal = protobuf::util::MessageDifferencer::Equals(message, *fresh);
    return {kDone, "", equal ? "equal" : "unequal"};
  }
  return {kSkipped, "", "no operation " + operation};
}

Answer Perform(const Request& request) {
  const auto& [operation, type, input, argument] = request;
  const MessageClass* generated = FindClass(type);
  if (!generated) return {kSkipped, "", "no generated class for " + type};
  const protobuf::MessageLite* prototype = &generated->prototype();
  if (operation == "roundtrip" || operation == "deterministic") {
    return {kDone, Encode(*Decode(*prototype, input), operation == "deterministic")};
  }
  if (operation == "read") {
    Report report;
    generated->read(report, *Decode(*prototype, input));
    return {kDone, report.text()};
  }
  if (operation == "build") {
    const std::unique_ptr<protobuf::MessageLite> message(prototype->New());
    generated->build(message.get(), Parse(input));
    return {kDone, Encode(*message, argument == "deterministic")};
  }
  if (operation == "reuse") {
    const auto message = Decode(*prototype, argument);
    message->Clear();
    if (!message->MergeFromString(input)) throw std::runtime_error("MergeFromString failed");
    return {kDone, Encode(*message)};
  }
  if (operation == "arena") return {kDone, CopyBetweenArenas(*prototype, input)};
  if (operation == "swap") {
    const auto first = Decode(*prototype, input), second = Decode(*prototype, argument);
    generated->swap(*first, *second);
    return {kDone, Encode(*second), Hex(Encode(*first))};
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
  if (!full) return {kSkipped, "", "the lite runtime has no JSON, comparison or descriptors"};
  return PerformWithReflection(request, *full);
}

}  // namespace

int main() { protocol::Serve(Perform); }
