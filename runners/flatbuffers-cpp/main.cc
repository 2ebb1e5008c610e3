// Speaks the runner protocol on the C++ FlatBuffers runtime.

#include <sstream>

#include "protocol.h"
#include "runner.h"

namespace {

using namespace protocol;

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

Answer Perform(const Request& request) {
  const auto& [operation, type, input, argument] = request;
  if (operation == "enum-names") return NameEnums(argument);
  const Root* root = FindRoot(type);
  if (!root) return {kSkipped, "", "no table " + type};
  const bool size_prefixed = argument[0];
  const char* identifier = argument.size() > 1 ? &argument[1] : nullptr;

  const auto* data = reinterpret_cast<const uint8_t*>(input.data());
  fb::Verifier verifier(data, input.size());
  if (!root->verify(verifier, size_prefixed, identifier)) {
    return {kRefused, "", "the verifier objects"};
  }
  if (operation == "verify") return {kDone};

  const auto answer = [&](auto builder, auto build) {
    const auto table = build(builder, size_prefixed ? data + sizeof(fb::uoffset_t) : data);
    size_prefixed ? builder.FinishSizePrefixed(table, identifier)
                  : builder.Finish(table, identifier);
    return Answer{kDone, {reinterpret_cast<char*>(builder.GetBufferPointer()), builder.GetSize()}};
  };
  if (operation == "roundtrip") return answer(fb::FlatBufferBuilder(), root->repack);
  if (operation == "create") return answer(CreateApi(), root->create);
  if (operation == "create-direct") return answer(DirectApi(), root->create_direct);
  return {kSkipped, "", "no operation " + operation};
}

}  // namespace

int main() { protocol::Serve(Perform); }
