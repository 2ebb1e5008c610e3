// Speaks the runner protocol on the C++ FlatBuffers runtime.

#include <sstream>

#include "protocol.h"
#include "runner.h"

namespace {

using namespace conformance_runner;
using namespace protocol;

// Gives the paths of the fixed changes, each with a space after it.
std::string PathsOf(const Fixed& fixed, const Value& changes, const std::string& path) {
  if (fixed.count(&changes)) return path + " ";
  std::string paths;
  for (size_t i = 0; i < changes.items.size(); ++i) {
    const Value& item = changes.items[i];
    const std::string step = item.name.empty() ? "[" + std::to_string(i) + "]"
                                               : (path.empty() ? "" : ".") + std::string(item.name);
    paths += PathsOf(fixed, item, path + step);
  }
  return paths;
}

Answer NameEnums(const std::string& questions) {
  std::istringstream lines(questions);
  std::string names;
  for (std::string type, number; lines >> type >> number;) {
    const char* name = EnumName(type, std::stoull(number));
    if (!name) return {kSkipped, "", "no enum " + type};
    names.append(name).append("\n");
  }
  return {kDone, names};
}

Answer OwnIdentifier(const Root& root, const std::string& input) {
  if (!root.identify) return {kDone};
  fb::FlatBufferBuilder builder;
  const bool accepts = root.identify(builder, input.data());
  const std::string written(fb::GetBufferIdentifier(builder.GetBufferPointer()), 4);
  return {kDone, written, accepts ? "accepted" : "refused"};
}

Answer Perform(const Request& request) {
  const auto& [operation, type, input, argument] = request;
  if (operation == "enum-names") return NameEnums(argument);
  const Root* root = FindRoot(type);
  if (!root) return {kSkipped, "", "no table " + type};
  if (operation == "identifier") return OwnIdentifier(*root, input);
  const bool size_prefixed = argument[0];
  const bool has_identifier = argument.size() > 1 && operation != "mutate";
  const char* identifier = has_identifier ? &argument[1] : nullptr;
  const auto answer = [&](auto builder, auto build, const auto& source) {
    const auto table = build(builder, source);
    size_prefixed ? builder.FinishSizePrefixed(table, identifier)
                  : builder.Finish(table, identifier);
    return Answer{kDone, {reinterpret_cast<char*>(builder.GetBufferPointer()), builder.GetSize()}};
  };
  if (operation == "build") return answer(fb::FlatBufferBuilder(), root->build, Parse(input));

  const auto* data = reinterpret_cast<const uint8_t*>(input.data());
  fb::Verifier verifier(data, input.size());
  if (!root->verify(verifier, size_prefixed, identifier)) {
    return {kRefused, "", "the verifier objects"};
  }
  if (operation == "verify") return {kDone};

  const size_t start = size_prefixed ? sizeof(fb::uoffset_t) : 0;
  if (operation == "read" || operation == "lookup") {
    Reader reader;
    reader.searches = operation == "lookup";
    root->read(reader, data + start);
    return {kDone, reader.text()};
  }
  if (operation == "mutate") {
    Answer changed{kDone, input};
    auto* buffer = reinterpret_cast<uint8_t*>(changed.output.data());
    const Value changes = Parse(std::string_view(argument).substr(1));
    Fixed fixed;
    root->mutate(buffer + start, changes, fixed);
    changed.note = PathsOf(fixed, changes, "");
    return changed;
  }
  if (operation == "roundtrip") return answer(CreateApi(), root->repack, data + start);
  if (operation == "create") return answer(CreateApi(), root->create, data + start);
  if (operation == "create-direct") return answer(DirectApi(), root->create_direct, data + start);
  return {kSkipped, "", "no operation " + operation};
}

}  // namespace

int main() { protocol::Serve(Perform); }
