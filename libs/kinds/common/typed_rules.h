#pragma once

#include <string>
#include <vector>

#include "libs/catalog/kind_rules.h"

namespace pinnace {

// KindRules for the message type M, so that a kind's file needs no casts. A kind overrides the
// steps that it has; the others do nothing.
//
//   class LeaseKindRules final : public TypedRules<v1::Lease> {
//     void Check(const v1::Lease& lease, FieldErrors& errors) const override;
//     ...
template <typename M>
class TypedRules : public KindRules {
 public:
  void SetDefaults(Message& object) const final { Default(Typed(object)); }
  void PrepareForCreate(Message& object) const final { Initialize(Typed(object)); }
  void PrepareForUpdate(Message& object, const Message& old) const final {
    CarryOver(Typed(object), Typed(old));
  }
  bool SpecChanged(const Message& object, const Message& old) const final {
    return IsNewGeneration(Typed(object), Typed(old));
  }
  void Validate(const Message& object, FieldErrors& errors) const final {
    Check(Typed(object), errors);
  }
  void ValidateUpdate(const Message& object, const Message& old, FieldErrors& errors) const final {
    CheckUpdate(Typed(object), Typed(old), errors);
  }
  void ValidateStatus(const Message& object, const Message& old, FieldErrors& errors) const final {
    CheckStatus(Typed(object), Typed(old), errors);
  }
  void Warn(const Message& object, std::vector<std::string>& warnings) const final {
    Advise(Typed(object), warnings);
  }
  std::vector<std::string> Cells(const Message& object, absl::Time now) const final {
    return Row(Typed(object), now);
  }

  bool CreatesOnUpdate() const override { return false; }
  bool UpdateNeedsRevision() const override { return false; }

 private:
  virtual void Default(M& /*object*/) const {}
  virtual void Initialize(M& /*object*/) const {}
  virtual void CarryOver(M& /*object*/, const M& /*old*/) const {}
  virtual bool IsNewGeneration(const M& /*object*/, const M& /*old*/) const { return false; }
  virtual void Check(const M& object, FieldErrors& errors) const = 0;
  virtual void CheckUpdate(const M& object, const M& old, FieldErrors& errors) const = 0;
  virtual void CheckStatus(const M& /*object*/, const M& /*old*/, FieldErrors& /*errors*/) const {}
  virtual void Advise(const M& /*object*/, std::vector<std::string>& /*warnings*/) const {}
  virtual std::vector<std::string> Row(const M& object, absl::Time now) const = 0;

  static M& Typed(Message& object) { return static_cast<M&>(object); }
  static const M& Typed(const Message& object) { return static_cast<const M&>(object); }
};

}  // namespace pinnace
