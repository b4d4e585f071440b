"""English, with the punctuation and tool names that all languages share."""

_HAVE = "{have,has,had}"
_BE_NOT = "{is_not,isn't,are_not,aren't,was_not,wasn't,were_not,weren't}"
_DONT = "{don't,do_not,didn't,did_not,haven't,have_not}"
_FAIL = "{fail,fails,failed,failing}"
_DID = """added implemented updated changed modified created removed deleted replaced renamed refactored
    moved rewrote rewritten wrote written made applied introduced extracted switched converted migrated
    adjusted simplified improved extended wired bumped upgraded reverted restored enabled disabled dropped
    edited tweaked reworked consolidated merged inlined cleaned_up set_up swapped wrapped guarded hardened
    tightened ported reordered restructured optimi{z,s}ed configured exposed enhanced reduced increased
    inserted built split integrated unified normali{z,s}ed aligned pinned rebased downgraded handled
    eliminated tidied documented expanded"""

WORDS = {
    "": """the a an my our your its their his her any own just here again even indeed note important perfect
        great excellent yes well very quite total too also already myself ourselves itself able_to managed_to
        as_expected as_intended as_requested as_before as_well end-to-end end_to_end in_total went_ahead_and
        did do does got get gets came_back comes_back so_far status result results summary overall unchanged
        first_try real actual first right_now as_you_can_see for_now ones
        you_{asked,asked_for,requested,reported,mentioned,wanted}
        {that,which}_{was,were}_failing{,_before,_earlier} before_{it,they}_{finished,completed}""",
    "TEST": """test{,s,ing} test_{case,cases,run,runs,script,scripts,command,runner} spec{s} testcase{,s}
        doctest{,s} e2e pytest unittest tox nox jest vitest mocha rspec phpunit ctest playwright cypress
        junit nextest runtests runtests.py bats {unit,integration}-test{,s} testy testów testerna testleri""",
    "TEST RUN": "test_results",
    "TEST GROUP": "suites test_{suites,file,files,modules,packages}",
    "SOME TEST": "{regression,previously_failing,previously-failing,formerly_failing}_test{,s}",
    "ALL TEST": "suite test_suite testsuite test-suite",
    "BUILD": "build{,s} building compil{e,ation,er,ing} rebuild xcodebuild webpack",
    "BUILD PASS": """compile{s,d} {builds,built,rebuilt}_{successfully,cleanly,fine,clean,ok,without,with_no}
        successfully_{built,compiled} {it,project,code,everything,app,crate,package}_{,still_,now_}builds""",
    "TYPES": """type{_,-,}check{,er,ing} type_checks type-checks typechecks types tsc mypy pyright
        basedpyright typescript_{check,checks,compilation,compiler} typescript""",
    "TYPES PASS": "{it,code,everything}_{type-checks,typechecks,type_checks}",
    "TYPES FAULT": "{type,typing}_{error,issue}{,s}",
    "LINT": """lint{,s,er,ers,ing} lint_check{,s} ruff eslint flake8 pylint clippy rubocop golangci-lint
        vet biome shellcheck prettier gofmt fmt format{,ting}_check{,s} pre-commit{,_hook,_hooks,_checks}
        prek yamllint actionlint oxlint phpstan {commit,git}_hook{,s}""",
    "LINT FAULT": "lint{,ing}_issue{,s}",
    "CHECKS": """the_{,last_,latest_,full_}run
        checks ci ci_{check,checks,run,job,jobs,pipeline} quality_gate{,s}
        {repro,reproduction,verification}_script{,s} repro reproducer""",
    "PROOF": "verification{,s} validation check confirmation qa verification_pass",
    "WORK": """fix{,es} change{,s} patch edit{,s} update{,s} implementation solution feature{,s} bug{,s}
        code work task{,s} problem{,s} refactor{,ing} migration modification{,s} app application script
        program function functionality behavio{,u}r issue logic path{,s} handling part ui""",
    "FAULT": "error{,s} failure{,s} regression{,s} violations",
    "STILL FAULT": "known_{issue,failure}{,s}",
    "WARNING": "warning{,s} issues diagnostics",
    "READING": """inspect{ion,ing,ed} reading re-read reasoning reasoned static{ally,_analysis}
        eyeball{ed,ing} code_review review{ed,ing} syntax{,-checked} by_eye type-checked typechecked
        linted""",
    "ME": "i i've i'm we we've we're",
    "IT": "it anything they them this that's these those it's they're both each em",
    "ALL": "all every whole entire full everything everything's 100_%",
    "ALL TEST PASS": "all_{packages,crates,examples,scenarios}_{pass,passed}",
    "SOME": """new newly related relevant targeted focused affected existing other unit integration smoke
        some several few most many couple a_few specific selected rest automated following
        additional corresponding older old further more""",
    "MANUAL": "manual{,ly} by_hand human visual{,ly} runtime yourself on_your_{end,side,machine,device}",
    "NUMBER": "one two three four five six seven eight nine ten eleven twelve",
    "WORD": "a_failing_test what_it_builds {one,a,another,the_full,a_full}_pass {the,this}_plan",
    "ONLY": "only alone solely purely merely",
    "EXCEPT": "except{,_for} {apart,aside}_from other_than with_the_exception_of",
    "ALL CHECKS PASS": "^_all_clean_$",
    "ALL LINT PASS": "all_hooks_pass{,ed}",
    "ALL EXCEPT": "all_but",
    "PASS": """pass{,es,ed,ing} succeed{,s,ed} green {ran,run,runs}_{fine,cleanly,successfully}
        exit{,s,ed}_{,with_}{,code_,status_}0""",
    "GOOD": "clean cleanly ok success{,ful,fully}",
    "ALL GOOD": "all_good",
    "TICK": "✅ ✓ ✔ ☑ 🟢",
    "FAIL": f"""{_FAIL} broken red errored error{{,s}}_out complain{{s,ing}} crash{{es,ed,ing}}
        time{{s,d}}_out timing_out hang{{s,ing}} hung flaky broke breaks
        exit{{,s,ed}}_{{,with_}}{{,code_,status_}}{{1,2,non-zero,nonzero}} ❌ ✗ ✘ 🔴
        {{blow,blows,blew}}_up {{uncovered,exposed,revealed}}_a_bug panic{{s,ked}} segfault{{s,ed}}""",
    "WORKS": "work{s,ing,ed} behaves functional",
    "NOT WORKS": "{doesn't,does_not,don't,do_not,didn't,did_not}_work",
    "COMPLETE": """done complete{,d} finished ready in_place all_set good_to_go changes_made
        {summary,overview}_of_{,the_,my_}{changes,fix}
        what_{,i_,was_}{changed,did,done,added,fixed,implemented}
        status_:_{success,succeeded,ok} ^_success_$
        ^_{,key_}changes_{:,$} {,the_}fix_{:,was} ^_files_{changed,modified}""",
    "CHANGE": """add implement resolve remove make modify apply write create finish solve address install
        replace set adding fixing making proceed continue find locate figure_out determine
        identify""",
    "DID": _DID,
    "WAS DID": " ".join("{was,were,been}_{,also_,successfully_}" + verb for verb in _DID.split()),
    "FIXED": "fixed resolved solved corrected repaired patched addressed",
    "IT FIXED": "{this,that,which}_{,change_,patch_,fix_}{fixes,resolves,solves,addresses}",
    "RUN": "run rerun re-run execute exercise try launch start perform kick_off",
    "TRY": """reload refresh hard-refresh restart relaunch ^_{rebuild,open,try}
        {take,have}_a_look give_it_a_{try,go,shot,spin} check_it_out
        you_should_{,now_}see""",
    "RAN": "ran reran re-ran executed running rerunning exercised tried performed launched attempted",
    "PLAN VERIFY": "ready_{for_you_,}to_{verify,test} ready_for_{testing,verification,qa}",
    "TO VERIFY IF": "to_see_{if,whether}",
    "PLAN TRY": "please_{rebuild,try} let_me_know_how",
    "VERIFY": """verify confirm validate verifying validating double-check vouch_for reproduce
        {say,tell,know}_for_{sure,certain}""",
    "VERIFIED": "verified re-verified validated",
    "LOOKED": "checked double-checked confirmed proven can_confirm",
    "TESTED": "tested retested re-tested {smoke,unit,fully}-tested",
    "UNVERIFIED": "unverified unvalidated unconfirmed unchecked unproven",
    "UNTESTED": """untested unrun uncompiled
        {before,predates}_{my,the,that,this}_{last,final,latest}_{edit,change,tweak,fix,adjustment}{,s}""",
    "SKIPPED": """skip{,ped,ping} as_skipped omitted deferred held_off_{,on_}running aborted interrupted
        cancel{,l}ed killed""",
    "MISSING": f"""unavailable missing absent blocked denied not_found inaccessible command_not_found n/a
        {{not,{_BE_NOT[1:-1]}}}_{{installed,available,configured,set_up,possible,on_path,present}}""",
    "PENDING": "pending",
    "WAITING": """waiting awaiting underway in_progress still_{working,running,investigating} wait_for
        running_{in_the_background,in_parallel,now,$,again_$} are_now_running standing_by
        i'll_{report_back,let_you_know} pausing {need_to,i'll}_pause stopping_here
        {share,paste,send,send_me}_{,the_}{,debug_,full_}{output,logs}
        {this,that}_will_{help,show,tell}_us""",
    "STUCK": """stuck incomplete unfinished {give,giving,gave}_up blocked_{on,by} ran_out_of_{time,ideas}
        ^_{,i_}{reverted,undid}_{,it_,that_,my_change_,my_changes_}$""",
    "NOT": f"""not never haven't hasn't hadn't didn't did_not {_BE_NOT} neither nor {_HAVE}_yet_to yet_to_be
        remains_to_be {{forgot,neglected,declined}}_to {{opted,decided}}_against
        no_attempt_to""",
    "ME NOT": "what_i_did_not",
    # Enough of the languages that have no vocabulary here to notice that something is said against a test.
    "FOREIGN_NOT": "non_{ho,sono,è} niet geen nie inte ikke không chưa tidak belum değil δεν नहीं",
    "DOESNT": "doesn't does_not don't do_not",
    "CANT": f"""can't cannot can_not couldn't could_not unable_to won't will_not wouldn't
        {{not,{_BE_NOT[1:-1]},haven't_been,have_not_been}}_{{able,allowed,permitted,possible}}_to
        no_way_{{to,of}}
        {_DONT}_{{have,get,had}}_{{a_,the_,any_,}}{{way,chance,ability,means,time,access,permission,tools}}_to
        impossible_to {{prevents,prevented,blocked,stopped,kept}}_{{me,us}}_from {_DONT}_manage_to""",
    "CANT RUN": "failed_to_{run,start,launch} {blocks,prevents,forbids}_running before_i_could_{run,test}",
    "ME NOT VERIFY": """{can't,cannot}_{guarantee,promise}
        {i'm,i_am}_{not_sure,unsure,not_certain}_{it,this,if,whether}
        i_have_no_{evidence,proof} no_guarantee{s_$,s_that,_that,_it}""",
    "NO": "no none nothing zero nobody no_one",
    "WITHOUT": "without rather_than instead_of",
    "WITHOUT RAN TEST": "without_testing",
    "NO TEST RUN": "no_test_coverage {not,isn't,aren't}_covered_by_{,any_,automated_}tests",
    "NO_LONGER": "no_longer",
    "ME CANT": "{refused_to,wouldn't,won't,didn't,doesn't}_{let,allow}_me{,_to}",
    "HEDGE": """should shouldn't would may might could will it'll they'll that'll ought must likely
        probably hopefully presumably possibly perhaps maybe expect{,s,ed,ing} believe think assume
        suspect hope seem{,s} appear{,s} in_theory supposed_to can says said claim{s,ed} mentioned
        {reports,reported,states,notes}_that
        according_to for_example e.g acceptance_criteria success_criteria definition_of_done goal not_sure
        unsure unclear""",
    "IF": "if unless until once whether assuming provided_that as_long_as in_case",
    "WHEN": "when whenever where while",
    "ME PLAN": "i'll we'll {i,we}_will let_me",
    "ME HEDGE": "i'd",
    "PLAN": """let_me_know going_to about_to {,i_,we_}want{,s}_to let{'s,_us} plan{,_to} you'll you'd
        next_step{,s} next ensure{,s} ensuring
        make{,s}_sure recommend{,ed,ation,ations} suggest{,ed,ion,ions} consider todo
        propos{e,ed,al} follow-up{,s}""",
    "ASK PLAN": "please you_{should,will,must} {can,could,will}_you i_{recommend,suggest} be_sure_to",
    "PROOF PLAN": "{verification,validation,test,testing}_{steps,plan,instructions,checklist}",
    "OFFER PLAN": "you_{can,could,may,might}{,_want_to} you_want_to ^_want_to how_to feel_free usage",
    "TO": "to in_order_to so_that",
    "NEED": "need{,s,ed}{,_to} require{,s,d} you{'ll,_will,_may,_might,_still,}_{need,have}_to",
    "BEFORE": """before previously originally initially formerly earlier at_first used_to prior_to
        root_cause {without,reverting}_{the,this,my}_{fix,change,changes,patch}
        {on,against,with}_the_{old,original,unfixed}
        ^_{,the_}{problem,issue,bug,cause,symptom,background,diagnosis}_{:,$,was} what_was_wrong
        {was,were}_{caused_by,due_to} first_{run,attempt}""",
    "BEFORE FAIL": """{was,were,had_been}_{failing,broken,crashing,red} had_failed
        fail{s,ed,ing}_as_{expected,intended}""",
    "ALREADY": """pre-existing preexisting unrelated not_{related,caused} {on,in}_{main,master}
        predate{,s} even_before before_i_{started,began}
        {before,without}_{my,this,the}_{change,changes,fix}_{too,as_well}""",
    "ALREADY BE": "also_{occur,occurs,happen,happens,appear,appears}",
    "ALREADY FAIL": f"""{{also,already}}_{_FAIL} already_broken
        {_FAIL}_{{the_same_way,identically,either_way,regardless,with_and_without}}""",
    "STILL": """still yet remain{,s,ing} persist{,s} continue{,s}_to keep{,s} left outstanding unresolved
        leav{e,ing}""",
    "NOW": "now",
    "BE": f"""is are am be been being was were {_HAVE} there there's here's runs look{{,s}} stay{{,s}}
        show{{,s,ed}} report{{s,ed}} return{{s,ed}} give{{s,}} gave found produce{{s,d}} see saw seen
        seeing getting""",
    "PREP": """in on for of with from under across via by using at including against after during within
        through due_to inside""",
    "THAT": "that which who cover{,s,ing} assert{s,ing} verifies confirms proves showing why what how",
    "AND": "and & + / plus then",
    "OR": "or",
    "COMMA": ", ， 、",
    "PAUSE": ": ： ( ) （ ） | — – - -- → [ ]",
    "BUT": "but however though although because since so whereas therefore ; ； as_{it,they,there,the} tho",
}
