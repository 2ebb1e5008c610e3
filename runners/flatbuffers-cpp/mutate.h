// Changes a buffer in place, through the generated mutators.

#pragma once

#include <algorithm>
#include <set>

#include "types.h"

namespace conformance_runner {

// The changes that are not made, since their fields have no mutator.
using Fixed = std::set<const Value*>;

// The glue has one for each table and struct.
template <class Record>
void ChangeFields(Record& record, const Value& changes, Fixed& fixed);

// A string holds no scalars.
inline void Change(fb::String*, const Value&, Fixed&) {}

template <class Record>
void Change(Record* record, const Value& changes, Fixed& fixed) {
  if (record) ChangeFields(*record, changes, fixed);
}

// Calls `change` with the index of each element that is to change.
template <class Function>
void ForEachChange(const Value& changes, size_t size, Function change) {
  for (size_t i = 0; i < std::min(size, changes.items.size()); ++i) {
    if (!changes.items[i].IsNull()) change(i);
  }
}

template <class Element, uint16_t kLength>
void Change(fb::Array<Element, kLength>* array, const Value& changes, Fixed& fixed) {
  ForEachChange(changes, kLength, [&](size_t i) {
    if constexpr (std::is_class_v<Element>) {
      Change(array->GetMutablePointer(i), changes.items[i], fixed);
    } else {
      array->Mutate(i, ScalarFrom<Element>(changes.items[i]));
    }
  });
}

template <class Stored>
void Change(fb::Vector<Stored>* vector, const Value& changes, Fixed& fixed) {
  ForEachChange(changes, fb::VectorLength(vector), [&](size_t i) {
    if constexpr (std::is_class_v<Bare<Stored>>) {
      // In some releases, this gives a constant for a struct.
      auto* element = vector->GetMutableObject(i);
      Change(const_cast<Bare<decltype(element)>*>(element), changes.items[i], fixed);
    } else {
      vector->Mutate(i, ScalarFrom<Stored>(changes.items[i]));
    }
  });
}

template <class Tag>
void ChangeMember(Tag tag, void* member, const Value& changes, Fixed& fixed) {
  UnionOf<Tag>::Visit(
      tag, [&](auto* type) { Change(static_cast<Bare<decltype(type)>*>(member), changes, fixed); });
}

template <class Tag>
void ChangeMember(const fb::Vector<Tag>* tags, fb::Vector<fb::Offset<void>>* members,
                  const Value& changes, Fixed& fixed) {
  ForEachChange(changes, fb::VectorLength(members), [&](size_t i) {
    ChangeMember(tags->Get(i), members->GetMutableObject(i), changes.items[i], fixed);
  });
}

}  // namespace conformance_runner
