#pragma once

#include <string>
#include <vector>

#include "libs/catalog/kind_rules.h"
#include "libs/kinds/common/metadata_validation.h"

namespace pinnace {

// KindRules for the message type M, so that a kind's file needs no casts. Each step of KindRules
// has an overload of the same name that takes an M. A kind must override Validate, Columns and
// Cells; its other steps do nothing unless it overrides them too.
//
//   class LeaseRules final : public TypedRules<v1::Lease> {
//     void Validate(const v1::Lease& lease, FieldErrors& errors) const override;
//     ...
template <typename M>
class TypedRules : public KindRules {
 public:
  void SetDefaults(Message& object) const final { SetDefaults(Typed(object)); }
  void PrepareForCreate(Message& object) const final { PrepareForCreate(Typed(object)); }
  void PrepareForUpdate(Message& object, const Message& old) const final {
    PrepareForUpdate(Typed(object), Typed(old));
  }
  bool SpecChanged(const Message& object, const Message& old) const final {
    return SpecChanged(Typed(object), Typed(old));
  }
  void Validate(const Message& object, FieldErrors& errors) const final {
    Validate(Typed(object), errors);
  }
  void ValidateUpdate(const Message& object, const Message& old, FieldErrors& errors) const final {
    ValidateMetadataUpdate(Typed(object).metadata(), Typed(old).metadata(), errors);
    ValidateUpdate(Typed(object), Typed(old), errors);
  }
  void ValidateStatus(const Message& object, const Message& old, FieldErrors& errors) const final {
    ValidateStatus(Typed(object), Typed(old), errors);
  }
  void Warn(const Message& object, std::vector<std::string>& warnings) const final {
    Warn(Typed(object), warnings);
  }
  std::vector<std::string> Cells(const Message& object, absl::Time now) const final {
    return Cells(Typed(object), now);
  }

  bool CreatesOnUpdate() const override { return false; }
  bool UpdateNeedsRevision() const override { return false; }

 private:
  virtual void SetDefaults(M& /*object*/) const {}
  virtual void PrepareForCreate(M& /*object*/) const {}
  virtual void PrepareForUpdate(M& /*object*/, const M& /*old*/) const {}
  virtual bool SpecChanged(const M& /*object*/, const M& /*old*/) const { return false; }
  virtual void Validate(const M& object, FieldErrors& errors) const = 0;
  // The rules for updating metadata are the same for all kinds, and have been applied already.
  virtual void ValidateUpdate(const M& /*object*/, const M& /*old*/,
                              FieldErrors& /*errors*/) const {}
  virtual void ValidateStatus(const M& /*object*/, const M& /*old*/,
                              FieldErrors& /*errors*/) const {}
  virtual void Warn(const M& /*object*/, std::vector<std::string>& /*warnings*/) const {}
  virtual std::vector<std::string> Cells(const M& object, absl::Time now) const = 0;

  static M& Typed(Message& object) { return static_cast<M&>(object); }
  static const M& Typed(const Message& object) { return static_cast<const M&>(object); }
};

}  // namespace pinnace
