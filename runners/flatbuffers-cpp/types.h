// What the templates of this runner ask about generated types. write_glue.py writes the answers.

#pragma once

#include <flatbuffers/flatbuffers.h>

#include <type_traits>

#include "notation.h"

namespace conformance_runner {

namespace fb = ::flatbuffers;

template <class Type>
using Bare = std::remove_cv_t<std::remove_pointer_t<std::remove_reference_t<Type>>>;

template <class Type>
constexpr bool kIsTable = std::is_base_of_v<fb::Table, Type>;

// Has `Name(value)` and `Values()`.
template <class Enum>
struct EnumOf;

// Has `Visit(tag, visitor)`, which passes a null pointer of the member's type, if there is a
// member.
template <class Tag>
struct UnionOf;

// Without scoped enums, the tags of a vector of unions are plain numbers.
template <class Tag, class Stored>
const fb::Vector<Tag>* TagsOf(const fb::Vector<Stored>* tags) {
  static_assert(sizeof(Tag) == sizeof(Stored));
  return reinterpret_cast<const fb::Vector<Tag>*>(tags);
}

// Has `Get(row)` if the key is a scalar or a string.
template <class Row>
struct KeyOf {
  static constexpr bool kSorts = false, kSearches = false;
};

template <class Scalar>
Scalar ScalarFrom(const Value& value) {
  if constexpr (std::is_enum_v<Scalar>) {
    const std::string name = value.EnumName();
    for (const Scalar each : EnumOf<Scalar>::Values()) {
      if (!name.empty() && name == EnumOf<Scalar>::Name(each)) return each;
    }
    return static_cast<Scalar>(value.As<std::underlying_type_t<Scalar>>());
  } else {
    return value.As<Scalar>();
  }
}

}  // namespace conformance_runner
