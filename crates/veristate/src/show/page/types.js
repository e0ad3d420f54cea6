// What `view.rs` and the workbench's server write. This file is not part of the page.

/**
 * An element of a picture, as `panel:id`.
 * @typedef {string} Spot
 *
 * @typedef {{file: string, line: number, column: number, element?: string}} Place
 *
 * @typedef {object} Remark
 * @property {string} message
 * @property {Place} [location]
 * @property {string} [hint]
 * @property {{message: string, location: Place}[]} [related]
 * @property {string | null} [excerpt]
 *
 * @typedef {object} Step
 * @property {string | null} object
 * @property {string} event
 * @property {string[]} transitions
 * @property {string[]} changes
 * @property {string | null} time
 * @property {string[]} states
 * @property {Spot[]} active
 * @property {Spot[]} fired
 * @property {Record<string, string>} changed
 * @property {Record<string, string[]>} pools
 *
 * @typedef {object} Run
 * @property {string} svg
 * @property {string} plantuml
 * @property {string} mermaid
 * @property {Record<string, string>} variables
 * @property {Step[]} steps
 * @property {number | null} loopStart
 * @property {string | null} until
 *
 * @typedef {object} Result
 * @property {number} index
 * @property {string} id
 * @property {"holds" | "violated" | "unknown"} status
 * @property {"error" | "warning"} severity
 * @property {boolean} isRequirement
 * @property {string | null} sentence
 * @property {Remark | null} remark
 * @property {Spot[]} culprits
 * @property {boolean} hasRun
 * @property {Run | null} run
 *
 * @typedef {object} Diagram
 * @property {string} name
 * @property {({Ok: string} | {Err: string})[]} figures
 * @property {{figure: number, object: string | null}[]} panels
 * @property {Spot[]} dead
 * @property {Result[]} results
 * @property {{kind: string, message: string, location?: Place}[]} assumptions
 * @property {string[]} skipped
 *
 * @typedef {"pass" | "incomplete" | "fail" | "invalid"} Verdict
 *
 * @typedef {object} File
 * @property {string} file
 * @property {Verdict} verdict
 * @property {string[]} summary
 * @property {{severity: "error" | "warning", remark: Remark}[]} diagnostics
 * @property {Diagram[]} diagrams
 */

/**
 * What a requirement on one diagram can be made of.
 * @typedef {object} Vocabulary
 * @property {{group: string, conditions: string[]}[]} groups
 * @property {boolean} hasTime
 * @property {string} prefix What goes before `check` in the file.
 *
 * @typedef {{diagram: number, requirement: string}} Question
 *
 * @typedef {object} Findings
 * @property {number} revision
 * @property {number} edition It changes when the file is read anew.
 * @property {File} file
 * @property {(Vocabulary | null)[]} vocabularies For each diagram that can be run.
 * @property {{question: Question, file: File} | null} trial
 *
 * @typedef {object} Status
 * @property {number} revision
 * @property {{states: number, depth: number, seconds: number} | null} search
 *
 * The first `steps` steps of a result's run.
 * @typedef {{ofTrial: boolean, result: number, steps: number}} Origin
 *
 * @typedef {{take: number} | {wait: string | null}} Move
 *
 * @typedef {object} Position
 * @property {Run | null} run
 * @property {Step[]} possible
 * @property {string | null} ending
 * @property {string[] | null} timers Those that run, in a model with time.
 */

/** This makes the file a module. */
export const VERSION = 1;
