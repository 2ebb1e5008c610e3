// What main.cc, which is compiled once, needs from the code for a schema.

#pragma once

#include <string>

#include "build.h"
#include "mutate.h"
#include "read.h"
#include "rebuild.h"

namespace conformance_runner {

// What can be done with a table as the root of a buffer.
struct Root {
  bool (*verify)(fb::Verifier&, bool size_prefixed, const char* identifier);
  fb::Offset<void> (*repack)(CreateApi&, const uint8_t* buffer);
  fb::Offset<void> (*create)(CreateApi&, const uint8_t* buffer);
  fb::Offset<void> (*create_direct)(DirectApi&, const uint8_t* buffer);
  void (*read)(Reader&, const uint8_t* buffer);
  fb::Offset<void> (*build)(fb::FlatBufferBuilder&, const Value& values);
  void (*mutate)(uint8_t* buffer, const Value& changes, Fixed& fixed);
  // Null if the code has no file identifier for the table.
  bool (*identify)(fb::FlatBufferBuilder&, const void* buffer);
};

template <class Table>
bool Verify(fb::Verifier& verifier, bool size_prefixed, const char* identifier) {
  return size_prefixed ? verifier.VerifySizePrefixedBuffer<Table>(identifier)
                       : verifier.VerifyBuffer<Table>(identifier);
}

template <class Table>
fb::Offset<void> Repack(CreateApi& builder, const uint8_t* buffer) {
  typename Table::NativeTableType object;
  fb::GetRoot<Table>(buffer)->UnPackTo(&object);
  return Table::Pack(builder, &object).Union();
}

template <class Table, class Api>
fb::Offset<void> Create(Api& builder, const uint8_t* buffer) {
  return Rebuild(builder, fb::GetRoot<Table>(buffer)).Union();
}

// The round trip of code without an object API.
template <class Table>
constexpr auto Copy = Create<Table, CreateApi>;

template <class Table>
void Read(Reader& out, const uint8_t* buffer) {
  See(out, fb::GetRoot<Table>(buffer));
}

template <class Table>
fb::Offset<void> Build(fb::FlatBufferBuilder& builder, const Value& values) {
  return MakeTable<Table>(builder, values).Union();
}

template <class Table>
void Mutate(uint8_t* buffer, const Value& changes, Fixed& fixed) {
  ChangeFields(*fb::GetMutableRoot<Table>(buffer), changes, fixed);
}

// Finishes the builder with the code's own file identifier, and tells whether the buffer has that.
template <class Table, auto kHasIdentifier, auto kFinish>
bool Identify(fb::FlatBufferBuilder& builder, const void* buffer) {
  kFinish(builder, fb::Offset<Table>(builder.CreateString("").o));  // Any object will do.
  return kHasIdentifier(buffer);
}

template <class Table, auto kRepack, decltype(Root::identify) kIdentify>
constexpr Root kRoot = {Verify<Table>, kRepack,      Create<Table>, Create<Table>,
                        Read<Table>,   Build<Table>, Mutate<Table>, kIdentify};

// Both give null for a name that the code lacks.
const Root* FindRoot(const std::string& name);
const char* EnumName(const std::string& name, uint64_t number);

}  // namespace conformance_runner
