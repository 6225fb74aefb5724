#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/staff/grading/grade.h"
#include "app/staff/intake/choose.h"
#include "app/staff/intake/download.h"
#include "app/staff/sheet/gradebook.h"
#include "judge/course/assignment.h"

namespace overlab::grading {

struct Points {
  double points = 0;
  std::string reason;
};

/// Points that are added to what the work earns, whatever that comes to.
struct Adjustment {
  double amount = 0;     ///< negative for a deduction
  bool percent = false;  ///< of the lab's full points
  std::string reason;
};

/// What overrides.csv says about one student's lab.
struct Decisions {
  std::string file;
  intake::ProgramLines program;
  std::optional<Points> score;
  std::map<std::string, Points> manual;
  std::vector<Adjustment> adjustments;
  std::optional<std::string> excused;  ///< the reason
};

struct Joint;

/// Somebody in the download, on the roster, or both.
struct Person {
  std::string id;
  std::string name;
  const intake::Submission* submission = nullptr;
  const sheet::Student* student = nullptr;
  /// Why a submission has no roster row, or why a row may have a submission after all.
  std::string doubt;
  std::string caution;  ///< the submission counts as theirs, but the TA should look
  std::string group;    ///< whose submission it is, if they share it with others
  std::map<std::string, Decisions> decisions;  ///< by lab
  std::shared_ptr<const Joint> joint;          ///< set if a `join` row is about their work

  /// What a row of overrides.csv about their work starts with.
  const std::string& called() const { return group.empty() ? id : group; }
  /// Whose work a report says that it is.
  const std::string& author() const { return group.empty() && !name.empty() ? name : called(); }
};

/// What `join` rows have made one piece of work.
struct Joint {
  intake::Submission work;
  std::vector<Person> parts;  ///< as they would be without those rows
};

/// The request's assignment, or one made of its labs, with no file. Throws InputError.
Assignment assignment_for(const GradeRequest& request, const Course& course);

/// Everything that a batch is asked to do, read and checked before anything runs.
struct Plan {
  /// Throws InputError. An archive is unpacked into `scratch`.
  Plan(const GradeRequest& request, const fs::path& scratch);
  Plan(const Plan&) = delete;

  /// What full marks are worth where no gradebook says.
  double points() const;

  Course course;
  Assignment assignment;
  std::vector<Lab> labs;  ///< one for each of the assignment's parts
  std::optional<sheet::Roster> roster;
  std::optional<sheet::Gradebook> gradebook;
  std::vector<std::string> unknown_members;  ///< in --groups, but not on the roster
  std::vector<std::string> unread;           ///< the inputs that are not UTF-8
  intake::Download download;
  std::vector<Person> people;                     ///< by id
  std::vector<std::string> other_labs_overrides;  ///< where they stand; they do nothing here
  const Person* only = nullptr;

 private:
  void read_gradebook(const GradeRequest& request);
};

}  // namespace overlab::grading
