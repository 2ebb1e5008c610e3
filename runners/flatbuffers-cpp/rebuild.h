// Copies a buffer field by field into the arguments of Create* or Create*Direct.
// Unlike the object API, this tells an absent string or vector from an empty one.

#pragma once

#include <flatbuffers/flatbuffers.h>

#include <type_traits>
#include <vector>

namespace fb = flatbuffers;

// The builder's type picks the API.
struct CreateApi : fb::FlatBufferBuilder {};
struct DirectApi : fb::FlatBufferBuilder {};

// Rebuild writes what an offset points to. schema.cc has an overload for each table and union.
template <class Api, class Inline>
Inline Rebuild(Api&, Inline value) {
  return value;
}

template <class Api>
fb::Offset<fb::String> Rebuild(Api& builder, const fb::String* text) {
  return builder.CreateString(text);
}

// A vector whose children are written, and which itself is not yet.
template <class Element>
struct Elements {
  bool present;
  std::vector<Element> items;

  operator std::vector<Element>*() { return present ? &items : nullptr; }
};

template <class Api, class Stored>
auto RebuildElements(Api& builder, const fb::Vector<Stored>* vector) {
  if constexpr (std::is_pointer_v<Stored>) {
    Elements<std::remove_const_t<std::remove_pointer_t<Stored>>> structs{vector != nullptr};
    for (size_t i = 0; i < fb::VectorLength(vector); ++i) structs.items.push_back(*vector->Get(i));
    return structs;
  } else {
    Elements<Stored> elements{vector != nullptr};
    for (size_t i = 0; i < fb::VectorLength(vector); ++i) {
      elements.items.push_back(Rebuild(builder, vector->Get(i)));
    }
    return elements;
  }
}

template <class Api, class Tags>
auto RebuildElements(Api& builder, const Tags* tags, const fb::Vector<fb::Offset<void>>* members) {
  Elements<fb::Offset<void>> elements{members != nullptr};
  for (size_t i = 0; i < fb::VectorLength(members); ++i) {
    elements.items.push_back(Rebuild(builder, tags->Get(i), members->Get(i)));
  }
  return elements;
}

// Create* takes strings and vectors that are written already, so aligning them is up to its caller.
inline auto Argument(CreateApi& builder, const fb::String* text) { return Rebuild(builder, text); }

template <class Element>
auto Argument(CreateApi& builder, const Elements<Element>& elements, size_t alignment) {
  const auto write = [&] {
    builder.ForceVectorAlignment(elements.items.size(), sizeof(Element), alignment);
    if constexpr (std::is_scalar_v<Element> || std::is_convertible_v<fb::uoffset_t, Element>) {
      return builder.CreateVector(elements.items);
    } else {
      return builder.CreateVectorOfStructs(elements.items);
    }
  };
  return elements.present ? write() : 0;
}

// Create*Direct takes C strings and std::vectors, and writes them itself.
inline const char* Argument(DirectApi&, const fb::String* text) {
  return text ? text->c_str() : nullptr;
}

template <class Element>
Elements<Element> Argument(DirectApi&, Elements<Element> elements, size_t) {
  return elements;
}
