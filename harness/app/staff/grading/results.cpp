#include "app/staff/grading/results.h"

#include <algorithm>

#include "base/digest.h"
#include "run/compile/sources.h"
#include "run/submitted/submitted.h"

namespace overlab::grading {
namespace {

std::string digest_of(const Answers& answers) {
  Digest digest;
  for (const auto& [question, answer] : answers) digest.add(question).add(answer);
  return digest.str();
}

/// All of a submission that a run depends on.
struct Inputs {
  std::string digest;
  std::map<std::string, std::string> files;
};

Inputs inputs_of(const Lab& lab, const check::Submission& submission) {
  if (lab.rubric.program) {
    submitted::Found found = submitted::find(lab, {.solution = submission.solution,
                                                   .root = submission.root,
                                                   .program_line = submission.program_line});
    return {found.digest, std::move(found.files)};
  }
  const compile::Sources sources =
      compile::read_sources(submission.solution, lab.dir, submission.root);
  Inputs inputs{sources.digest()};
  for (const compile::SourceFile& file : sources.files) inputs.files[file.shown] = file.text;
  return inputs;
}

/// Why a kept trace no longer stands for this submission; empty if it does.
std::string why_stale(const std::optional<Record>& kept, const Record& wanted, const Lab& lab) {
  if (!kept) return "it has not been run yet";
  const bool is_program = lab.rubric.program.has_value();
  if (kept->sources != wanted.sources) {
    return is_program ? "the program or its line has changed since it was run"
                      : "the file has changed since it was run";
  }
  if (kept->backend != wanted.backend) return "it was run on the other back end";
  if (kept->result.lab_version != lab.version.runs) {
    return is_program ? "the lab's cases, files or answer have changed since it was run"
                      : "the lab's header or driver has changed since it was run";
  }
  return "";
}

bool is_judged(const std::optional<Record>& record) {
  return record && record->result.status != Status::unjudged;
}

bool is_worth_retrying(const check::Checked& checked) {
  const std::optional<LabRun>& run = checked.trace.lab;
  const std::optional<ProgramEnd>& end = checked.trace.program;
  if (end && end->failure && end->failure->kind == Failure::Kind::unsupported) return false;
  return checked.result.status == Status::unjudged &&
         (!run ||
          std::ranges::count(run->failures, Failure::Kind::unsupported, &Failure::kind) == 0);
}

}  // namespace

Judged current_result(const Journal& journal, const Policy& policy, const std::string& student,
                      const Lab& lab, const check::Submission& submission,
                      const std::vector<std::string>& partners) {
  const Inputs inputs = inputs_of(lab, submission);
  Record fresh{.sources = inputs.digest,
               .answers = digest_of(submission.answers.value_or(Answers{})),
               .backend = policy.backend,
               .rerun = policy.rerun};

  Judged judged{.record = journal.load(student, lab.name)};
  for (const std::string& partner : partners) {
    if (why_stale(judged.record, fresh, lab).empty()) break;
    const std::optional<Record> theirs = journal.load(partner, lab.name);
    if (why_stale(theirs, fresh, lab).empty() && journal.copy_run(partner, student, *theirs)) {
      journal.save(student, *theirs);
      judged.record = theirs;
    }
  }
  judged.note = why_stale(judged.record, fresh, lab);
  if (!judged.note.empty()) judged.record.reset();
  Record* kept = judged.record ? &*judged.record : nullptr;
  const bool other_version = kept != nullptr && kept->result.version != layout::version();

  if (kept != nullptr && (policy.rescore || kept->answers != fresh.answers ||
                          kept->result.scoring_version != lab.version.scoring)) {
    if (auto trace = journal.load_trace(student, *kept)) {
      judged.checked = check::rescore(lab, std::move(*trace), submission.answers);
      kept->answers = fresh.answers;
      kept->result = judged.checked->result;
      journal.save(student, *kept);
    } else {
      judged = {.note = "its kept trace is damaged"};
    }
  }

  const bool owed_a_rerun =
      !policy.rerun.empty() && judged.record && judged.record->rerun != policy.rerun;
  if (policy.machine == nullptr) return judged;
  if (is_judged(judged.record) && !owed_a_rerun && !other_version) return judged;

  check::Checked checked = policy.machine->check(lab, submission);
  const bool worth_retrying = is_worth_retrying(checked);
  if (checked.result.status == Status::unjudged && is_judged(judged.record)) {
    judged.note =
        "the rerun could not be judged, so the earlier result stands: " + checked.result.reason;
    judged.ran = true;
    judged.worth_retrying = worth_retrying;
    return judged;
  }
  fresh.run = journal.save_run(student, inputs.files, checked);
  fresh.result = checked.result;
  journal.save(student, fresh);
  return {.record = std::move(fresh),
          .checked = std::move(checked),
          .ran = true,
          .worth_retrying = worth_retrying};
}

}  // namespace overlab::grading
