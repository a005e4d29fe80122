#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

namespace pinnace {

// The path of a field, built on the stack and spelled out only when there is an error to report.
//
//   const FieldPath spec("spec");
//   const FieldPath containers = spec.Child("containers");
//   errors.Required(containers.Index(0).Child("name"));  // spec.containers[0].name
//
// A path points at its parent and at its name, so both must outlive it: do not keep the end of a
// chain of temporaries in a variable.
class FieldPath {
 public:
  explicit FieldPath(absl::string_view root) : text_(root) {}

  FieldPath Child(absl::string_view name) const { return {this, Step::kChild, name, 0}; }
  FieldPath Key(absl::string_view key) const { return {this, Step::kKey, key, 0}; }
  FieldPath Index(int index) const { return {this, Step::kIndex, {}, index}; }

  std::string ToString() const;

 private:
  enum class Step { kChild, kKey, kIndex };

  FieldPath(const FieldPath* parent, Step step, absl::string_view text, int index)
      : parent_(parent), step_(step), text_(text), index_(index) {}

  const FieldPath* parent_ = nullptr;
  Step step_ = Step::kChild;
  absl::string_view text_;
  int index_ = 0;
};

// One cause of a refusal, as in a Kubernetes Status.
struct FieldError {
  std::string reason;   // "FieldValueInvalid"
  std::string field;    // "spec.replicas"
  std::string message;  // "Invalid value: -1: must not be negative"
};

// Collects what is wrong with an object. It keeps a bounded number of errors and cuts long values
// short, so a refusal stays small whatever was sent.
class FieldErrors {
 public:
  static constexpr size_t kMaxErrors = 200;

  void Required(const FieldPath& path, absl::string_view detail = {});
  void Invalid(const FieldPath& path, absl::string_view value, absl::string_view detail);
  void Invalid(const FieldPath& path, int64_t value, absl::string_view detail);
  // Reports an invalid value that is too large to quote, such as a whole selector.
  void Invalid(const FieldPath& path, absl::string_view detail);
  void NotSupported(const FieldPath& path, absl::string_view value,
                    const std::vector<absl::string_view>& supported);
  void Duplicate(const FieldPath& path, absl::string_view value);
  void NotFound(const FieldPath& path, absl::string_view value);
  void Forbidden(const FieldPath& path, absl::string_view detail);
  void TooLong(const FieldPath& path, size_t max_bytes);
  void TooMany(const FieldPath& path, size_t count, size_t max_count);
  // Reports a value of the wrong type or format.
  void TypeInvalid(const FieldPath& path, absl::string_view value, absl::string_view detail);

  // These take a value that is already spelled as the message shows it, such as `1.5` or `{"a":1}`.
  void InvalidLiteral(const FieldPath& path, absl::string_view literal, absl::string_view detail);
  void DuplicateLiteral(const FieldPath& path, absl::string_view literal);

  // Adds an error that is complete, such as one from another list. An empty field, which stands for
  // the whole object, becomes "<nil>", as in Kubernetes.
  void Add(FieldError error);

  // Keeps the errors of `spared` apart, in forgiven(). They refuse nothing, since they are about
  // values that an update leaves unchanged, and the caller gets them as warnings.
  void Forgive(const FieldErrors& spared);
  const std::vector<FieldError>& forgiven() const { return forgiven_; }

  bool full() const { return errors_.size() == kMaxErrors; }
  bool empty() const { return errors_.empty(); }
  const std::vector<FieldError>& list() const { return errors_; }

 private:
  void Add(absl::string_view reason, const FieldPath& path, absl::string_view what,
           absl::string_view detail);

  std::vector<FieldError> errors_;
  std::vector<FieldError> forgiven_;
};

}  // namespace pinnace
