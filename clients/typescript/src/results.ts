/** What the calls return: the same fields as in the Python client. */

import type * as Schema from "./generated/schema.js";
import type { Selected } from "./selection.js";

const PRINCIPAL = { id: true, name: true, kind: true } as const;

const SUMMARY = {
  id: true,
  title: true,
  content: true,
  memoryClass: true,
  confidence: true,
  scope: { type: true, name: true },
  externalId: true,
  metadata: true,
  speaker: true,
  occurredAt: true,
  kind: true,
  createdAt: true,
} as const;

export const MEMORY = {
  ...SUMMARY,
  version: true,
  status: true,
  weight: true,
  enforcement: true,
  source: true,
  tags: true,
  collection: true,
  entities: { id: true, name: true, type: true },
  sensitive: true,
  concept: true,
  session: true,
  validFrom: true,
  validUntil: true,
  updatedAt: true,
  createdBy: PRINCIPAL,
  onBehalfOf: PRINCIPAL,
  proposal: { action: true, reason: true, target: { id: true } },
  rejectionReason: true,
} as const;

export const WRITE_REPORT = {
  created: true,
  redacted: true,
  nearMatches: { memory: SUMMARY, kind: true, similarity: true, possiblyOutdated: true },
  inferredBy: true,
  warning: true,
} as const;

export const RECALL = {
  hits: { memory: SUMMARY, score: true, relevant: true, possiblyOutdatedBy: SUMMARY },
  lowConfidence: true,
} as const;

export const CONTEXT = {
  text: true,
  tokens: true,
  omitted: true,
  omittedRules: true,
  lowConfidence: true,
  memories: { id: true },
} as const;

export const LEARNED = {
  turns: MEMORY,
  memories: MEMORY,
  notExtracted: { code: true, message: true, retryable: true, part: true },
} as const;

export const CHANGES = {
  changes: { cursor: true, kind: true, at: true, memoryId: true, memory: MEMORY },
  cursor: true,
  hasMore: true,
} as const;

export type Memory = Selected<Schema.Memory, typeof MEMORY>;
/** A memory, with what its write reported. If it waits for review, its status is PROPOSED. */
export type Written = Memory & Selected<Schema.MemoryPayload, typeof WRITE_REPORT>;
export type Recall = Selected<Schema.RecallResult, typeof RECALL>;
/** In a string, it is its text. */
export type Context = Selected<Schema.PromptContext, typeof CONTEXT>;
export type Learned = Selected<Schema.ConversationLearnPayload, typeof LEARNED>;
export type Changes = Selected<Schema.MemoryChangePage, typeof CHANGES>;
