// `make schema` writes this file, with scripts/typescript_types.py.

/** What was recalled and written in the last 30 days. A recall shows within seconds. */
export interface Activity {
  /** How many recalls and contexts were asked for. */
  recalls: number;
  /** How many of the recalls found nothing relevant. */
  unanswered: number;
  /** Their share, from 0 to 1. Null without any recall. */
  unansweredShare: number | null;
  /** How many memories were written, proposals included. Erased ones don't count. */
  writes: number;
  /** Each of the days, ending with today. */
  days: Array<DayActivity>;
}

/** Whether the agent did as a cited memory says. */
export type Adherence = "FOLLOWED" | "DEVIATED";

/** What approving a proposal would do now. */
export interface ApprovalPreview {
  /** Losses come first. */
  consequences: Array<Consequence>;
  /** Why it can't be approved any more. */
  obstacle: string | null;
}

/** An entity that a memory concerns. */
export interface AttachedEntity {
  /** The entity's id. */
  id: string;
  /** The entity's name. */
  name: string;
  /** The entity's type, in lower case. */
  type: string;
  /** How the memory concerns it. */
  link: EntityLink;
  /** Whether it was found in the text, and not listed by the writer. */
  inferred: boolean;
}

/** The end of a chain. Kept outside the database, it exposes a chain that was rewritten. */
export interface AuditCheckpoint {
  /** How many records the chain had. */
  length: number;
  /** The hash of the last one. */
  hash: string;
}

/** A checkpoint that an earlier verification returned. */
export interface AuditCheckpointInput {
  /** How many records the chain had. */
  length: number;
  /** The hash of the last one. */
  hash: string;
}

/** Every given field must hold. */
export interface AuditFilter {
  /** The principal who acted, or was acted for. */
  actor?: string | null | undefined;
  /** The operation, such as `memory.write`. */
  action?: string | null | undefined;
  /** How it ended. */
  outcome?: AuditOutcome | null | undefined;
  /** What it was done to. */
  target?: string | null | undefined;
  /** It happened at or after this time. */
  since?: Date | string | null | undefined;
  /** It happened before this time. */
  until?: Date | string | null | undefined;
}

/** How an audited attempt ended. THROTTLED stands for further denials that are not listed. */
export type AuditOutcome = "SUCCESS" | "DENIED" | "THROTTLED";

/** A write, or a denied attempt at one. It holds no content. */
export interface AuditRecord {
  /** Its place in the workspace's chain, from 1. */
  sequence: number;
  /** When it happened. */
  at: string;
  /** The operation, such as `memory.write`. */
  action: string;
  /** How it ended. */
  outcome: AuditOutcome;
  /** What it was done to. */
  targetId: string | null;
  /** The key that was used. */
  keyId: string | null;
  /** Whether the caller was narrowed to one end user. It doesn't say which. */
  narrowed: boolean;
  /** What changed, in Engram's own values, such as a role. */
  details: unknown | null;
  /** The exact text that is hashed. */
  body: string;
  /** SHA-256, in hex, of the previous hash, a line feed and `body`. */
  hash: string;
  /** Who did it. */
  actor: Principal | null;
  /** The human for whom the agent acted. */
  onBehalfOf: Principal | null;
}

/** A page of audit records, newest first. */
export interface AuditRecordConnection {
  /** The records on this page. */
  nodes: Array<AuditRecord>;
  /** Where the page ends. */
  pageInfo: PageInfo;
  /** How many records match, on all pages. */
  totalCount: number;
}

/** The result of checking the chain, and every memory against it. */
export interface AuditVerification {
  /** Whether all is in order. */
  intact: boolean;
  /** How many records were found sound. */
  checked: number;
  /** The first thing that is wrong. */
  problem: string | null;
  /** The end of the sound part. */
  checkpoint: AuditCheckpoint;
}

/** Whether a new value replaces the earlier one, or joins it. */
export type Cardinality = "SINGLE" | "MULTIPLE";

/** A use of a memory. */
export interface Citation {
  /** An opaque id. */
  id: string;
  /** The memory that it happened to. */
  memoryId: string;
  /** When it happened. */
  at: string;
  /** Who did it. */
  by: Principal;
  /** The human for whom the agent acted. */
  onBehalfOf: Principal | null;
  /** How much it shaped the work. */
  influence: Influence;
  /** Whether it was followed. */
  adherence: Adherence;
  /** Whether it deviated from a rule with enforcement of 70 or more. */
  isViolation: boolean;
  /** What it was used for, or why it was not followed. */
  note: string | null;
}

/** How a memory was used. */
export interface CitationInput {
  /** The memory. */
  memory: string;
  /** CONTRIBUTING by default. */
  influence?: Influence | null | undefined;
  /** FOLLOWED by default. */
  adherence?: Adherence | null | undefined;
  /** What it was used for, or why it was not followed. */
  note?: string | null | undefined;
}

/** Recorded citations. */
export interface CitationsPayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** One for each input, in order. */
  citations: Array<Citation>;
}

/** Where a memory moves on the ladder. */
export interface ClassChangeInput {
  /** Its new class. */
  to: MemoryClass;
  /** For a RULE: how strictly it binds, 1 to 100. */
  enforcement?: number | null | undefined;
  /** Why. It is kept with the event. */
  reason?: string | null | undefined;
}

/** A question that facts answer. */
export interface Concept {
  /** Its name, in lower case. */
  keyword: string;
  /** What it asks. Empty if it was never described. */
  description: string;
  /** Whether it has one value or many. */
  cardinality: Cardinality;
}

/** A question that facts answer. */
export interface ConceptInput {
  /** Its name, in any letter case. */
  keyword: string;
  /** What it asks, up to 2,000 characters. */
  description?: string | null | undefined;
  /** Fixed when the concept is created: by default SINGLE, unless it gets several values. */
  cardinality?: Cardinality | null | undefined;
}

/** A concept after a change. */
export interface ConceptPayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** The concept. */
  concept: Concept | null;
}

/** One thing that a decision does. */
export interface Consequence {
  /** A sentence for a person to read. */
  text: string;
  /** Whether agents are then bound or told less than before. */
  isLoss: boolean;
}

/** The result of a consolidation. */
export interface ConsolidatePayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** What it did. */
  report: ConsolidationReport | null;
}

/** What a consolidation did, or in a dry run would do. */
export interface ConsolidationReport {
  /** How many duplicates were merged into another memory. */
  memoriesMerged: number;
  /** How many faded observations were archived. */
  memoriesDecayed: number;
  /** How many doubtful pairs were added to `nearMatches`. */
  pairsQueued: number;
  /** False if more is left than one run does. Run it again. */
  complete: boolean;
  /** Whether nothing was changed. */
  dryRun: boolean;
  /** How long it took, in milliseconds. */
  durationMs: number;
}

/** FULL labels each line with its class, origin and confidence. COMPACT has a short id and a date, and leaves out the memories that don't look relevant. */
export type ContextFormat = "FULL" | "COMPACT";

/** The turns as they are stored. */
export interface ConversationAppendPayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** One for each turn, in order. */
  memories: Array<Memory>;
  /** How many of them are new. */
  added: number;
}

/** Which conversation to compress. */
export interface ConversationCompressInput {
  /** The conversation, whose turns are stored. */
  session: string;
  /** The user whose conversation it is. */
  user?: string | null | undefined;
  /** The scope of its turns. By default the user's, or else the workspace. */
  scope?: ScopeInput | null | undefined;
  /** How many of the latest to leave out, up to 100. By default 6. */
  keepTurns?: number | null | undefined;
}

/** What can take the place of a conversation's old turns in a prompt. */
export interface ConversationCompressPayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** The session's context and the facts, ready for a prompt. */
  text: string;
  /** The summary, the goal and the rest. */
  sessionContext: SessionContext | null;
  /** The latest 500 active memories that were learned from those turns. */
  facts: Array<Memory>;
  /** The last turn that the summary covers. Drop it and those before it, and no others. */
  through: Memory | null;
  /** Empty if all went well. */
  notExtracted: Array<NotExtracted>;
}

/** From a coding agent's session, only decisions, causes of bugs and corrections are learned. They wait for review, and the turns are archived once they have been read. */
export type ConversationKind = "GENERAL" | "CODING";

/** Turns to store, and to learn from. */
export interface ConversationLearnInput {
  /** The conversation that they continue. */
  session: string;
  /** Up to 100, with 20,000 characters in all. Give `at` with the speaker's offset from UTC, which decides what "tomorrow" means. */
  turns: ReadonlyArray<TurnInput>;
  /** The user whose profile they may fill. */
  user?: string | null | undefined;
  /** The scope of the turns and of what is learned. By default the user's, or else the workspace. */
  scope?: ScopeInput | null | undefined;
  /** Find facts by concept about these. */
  subjects?: ReadonlyArray<EntityInput> | null | undefined;
  /** Find facts that answer these. */
  concepts?: ReadonlyArray<ConceptInput> | null | undefined;
  /** What is worth learning. By default GENERAL. */
  kind?: ConversationKind | null | undefined;
  /** Return once the turns are stored, with a `job`. */
  background?: boolean | null | undefined;
}

/** What was stored, and what was learned from it. */
export interface ConversationLearnPayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** The stored turns, in order. */
  turns: Array<Memory>;
  /** What was learned. `derivedFrom` names each one's turn. */
  memories: Array<Memory>;
  /** Empty if all went well. */
  notExtracted: Array<NotExtracted>;
  /** With `background`, the job that will learn. */
  job: LearningJob | null;
}

/** What was recalled and written on one day. */
export interface DayActivity {
  /** In UTC. */
  day: Date;
  /** How many recalls and contexts were asked for. */
  recalls: number;
  /** How many of the recalls found nothing relevant. */
  unanswered: number;
  /** How many memories were written, proposals included. Erased ones don't count. */
  writes: number;
}

/** Someone whom your app serves, and for whom something is held. */
export interface EndUser {
  /** Your own id for them. */
  user: string;
  /** How many memories are in their scope, whatever their status. */
  memoryCount: number;
}

/** A page of end users, by id. */
export interface EndUserConnection {
  /** The users on this page. */
  nodes: Array<EndUser>;
  /** Where the page ends. */
  pageInfo: PageInfo;
}

/** Someone or something that memories are about. */
export interface Entity {
  /** An opaque id. */
  id: string;
  /** Starts at 1, and rises with each change. */
  version: number;
  /** Its full name. */
  name: string;
  /** Its type, in lower case. */
  type: string;
  /** The end user whose own it is. Null means the team's. */
  user: string | null;
  /** Your own id for it. */
  externalId: string | null;
  /** Your own JSON object. */
  properties: Record<string, unknown>;
  /** What it stands for, to put in a prompt that extracts facts. */
  description: string | null;
  /** Where several subjects answer a SINGLE concept, the highest wins. */
  priority: number;
  /** When it was created. */
  createdAt: string;
  /** When this version was made. */
  updatedAt: string;
  /** Its other names, those from before a merge or a renaming included. */
  aliases: Array<string>;
  /** Its facts, its relations both ways, and its timeline. */
  picture: EntityPicture;
}

/** A page of entities, oldest first. */
export interface EntityConnection {
  /** The entities on this page. */
  nodes: Array<Entity>;
  /** Where the page ends. */
  pageInfo: PageInfo;
  /** How many entities match, on all pages. */
  totalCount: number;
}

/** An entity to create. */
export interface EntityCreateInput {
  /** As in `EntityInput`. */
  type?: string | null | undefined;
  /** Your own id for it, unique in the workspace. */
  externalId?: string | null | undefined;
  /** Up to 50 other names. */
  aliases?: ReadonlyArray<string> | null | undefined;
  /** An object whose keys are set. A null value removes one. */
  properties?: object | null | undefined;
  /** What it stands for, up to 2,000 characters. */
  description?: string | null | undefined;
  /** Its rank as a subject of facts. 0 by default. */
  priority?: number | null | undefined;
  /** Its full name, up to 200 characters. */
  name: string;
}

/** Something that is true of an entity. */
export interface EntityFactInput {
  /** 0 to 100. 70 by default. */
  confidence?: number | null | undefined;
  /** What it is relevant to. The whole workspace by default. */
  scope?: ScopeInput | null | undefined;
  /** When it became true. */
  validFrom?: Date | string | null | undefined;
  /** When it stops being true. */
  validUntil?: Date | string | null | undefined;
  /** Hold it for review, even if it need not wait. */
  propose?: boolean | null | undefined;
  /** Whom or what it is about. */
  entity: EntityInput;
  /** What it says, up to 20,000 characters. */
  content: string;
  /** Store it encrypted. It is then not found by meaning. */
  sensitive?: boolean | null | undefined;
}

/** Every given field must hold. */
export interface EntityFilter {
  /** Its type. */
  type?: string | null | undefined;
  /** A piece of its name or of an alias, in any letter case. */
  search?: string | null | undefined;
}

/** What a name or an external id stands for. */
export interface EntityFinding {
  /** Set when exactly one entity fits. */
  entity: Entity | null;
  /** All that fit, or the first 20 for a part of a name. */
  candidates: Array<Entity>;
}

/** An entity by id, or by name and type. A name that is new creates the entity. */
export interface EntityInput {
  /** The id of an existing entity. */
  id?: string | null | undefined;
  /** Your own id for it. */
  externalId?: string | null | undefined;
  /** Matched whatever its case or spacing. */
  name?: string | null | undefined;
  /** person, organization (or company), project, concept, event, location, document, tool, or any other. Left out, it matches any type, and a new entity is a concept. */
  type?: string | null | undefined;
}

/** How a memory concerns an entity: as its subject, in passing, or as a relation's far end. */
export type EntityLink = "ABOUT" | "MENTIONS" | "HAS_OBJECT";

/** An entity after a change. */
export interface EntityPayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** The entity. */
  entity: Entity | null;
  /** Whether it is new. */
  created: boolean;
  /** The kinds of secret that were taken out. */
  redacted: Array<string>;
}

/** All that holds about an entity now. Each list has at most 100 items. */
export interface EntityPicture {
  /** The undated memories about it, newest first. */
  facts: Array<Memory>;
  /** The relations of which it is the source. */
  outgoing: Array<GraphMatch>;
  /** The relations of which it is the target. */
  incoming: Array<GraphMatch>;
  /** Its latest events, in the order in which they occurred. */
  timeline: Array<Memory>;
  /** Other memories that name it, newest first. */
  mentions: Array<Memory>;
  /** Whether any list was cut. */
  truncated: boolean;
}

/** An entity at one end of a relation. */
export interface EntitySummary {
  /** The entity's id. */
  id: string;
  /** The entity's name. */
  name: string;
  /** The entity's type, in lower case. */
  type: string;
}

/** An agent's tool for changing the entity graph. */
export type EntityTool = "CREATE_ENTITY" | "ADD_FACT" | "ADD_RELATIONSHIP" | "ADD_EVENT";

/** The fields to change. Null clears an external id or a description. */
export interface EntityUpdateInput {
  /** As in `EntityInput`. */
  type?: string | null | undefined;
  /** Your own id for it, unique in the workspace. */
  externalId?: string | null | undefined;
  /** Up to 50 other names. */
  aliases?: ReadonlyArray<string> | null | undefined;
  /** An object whose keys are set. A null value removes one. */
  properties?: object | null | undefined;
  /** What it stands for, up to 2,000 characters. */
  description?: string | null | undefined;
  /** Its rank as a subject of facts. 0 by default. */
  priority?: number | null | undefined;
  /** Its new name. The old one becomes an alias. */
  name?: string | null | undefined;
}

/** What was erased. */
export interface ErasurePayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** How many memories, proposed edits included. */
  memoriesErased: number;
  /** How many entities. */
  entitiesErased: number;
  /** For `userErase`: how many rules and facts wait for an admin to erase them. */
  memoriesWaiting: number;
}

/** Why a request failed. */
export type ErrorCode = "INVALID_INPUT" | "LIMIT_EXCEEDED" | "NOT_FOUND" | "AMBIGUOUS" | "STALE_VERSION" | "INVALID_STATE" | "PREVIOUSLY_REJECTED" | "UNAUTHENTICATED" | "FORBIDDEN" | "RATE_LIMITED" | "DATABASE_UNAVAILABLE" | "OUTCOME_UNKNOWN" | "DISK_FULL" | "WORKSPACE_BUSY" | "MODEL_UNAVAILABLE" | "MODEL_NOT_CONFIGURED" | "ENCRYPTION_KEY_UNAVAILABLE" | "IDENTITY_PROVIDER_UNAVAILABLE" | "INTERNAL" | "UNREACHABLE";

/** Something that happened to an entity, or will. */
export interface EventInput {
  /** 0 to 100. 70 by default. */
  confidence?: number | null | undefined;
  /** What it is relevant to. The whole workspace by default. */
  scope?: ScopeInput | null | undefined;
  /** When it became true. */
  validFrom?: Date | string | null | undefined;
  /** When it stops being true. */
  validUntil?: Date | string | null | undefined;
  /** Hold it for review, even if it need not wait. */
  propose?: boolean | null | undefined;
  /** Whom or what it is about. */
  entity: EntityInput;
  /** What it says, up to 20,000 characters. */
  content: string;
  /** Store it encrypted. It is then not found by meaning. */
  sensitive?: boolean | null | undefined;
  /** When. */
  occurredAt: Date | string;
  /** Others on whose timelines it belongs. */
  participants?: ReadonlyArray<EntityInput> | null | undefined;
}

/** Evidence for or against a memory. */
export interface Evidence {
  /** An opaque id. */
  id: string;
  /** The memory that it happened to. */
  memoryId: string;
  /** When it happened. */
  at: string;
  /** Who did it. */
  by: Principal;
  /** The human for whom the agent acted. */
  onBehalfOf: Principal | null;
  /** True if it is for the memory. */
  supports: boolean;
  /** The confidence before, 0 to 100. */
  confidenceBefore: number;
  /** The confidence after, 0 to 100. */
  confidenceAfter: number;
  /** What was seen. */
  note: string | null;
}

/** One subject's answer to one concept in one scope. */
export interface Fact {
  /** The question. */
  concept: Concept;
  /** Whom or what it is about. Null means everything. */
  subject: Entity | null;
  /** What it is relevant to. */
  scope: Scope;
  /** The answer, oldest value first. */
  values: Array<string>;
  /** The memory of each value, with its class, confidence and history. */
  memories: Array<Memory>;
}

/** Values of one concept. */
export interface FactInput {
  /** The question. It is created if it is new. */
  concept: ConceptInput;
  /** One for a SINGLE concept, and up to 1,000 for a MULTIPLE one. */
  values: ReadonlyArray<string>;
  /** Whom or what it is about. By default everything. */
  subject?: EntityInput | null | undefined;
  /** What it is relevant to. The whole workspace by default. */
  scope?: ScopeInput | null | undefined;
  /** 0 to 100. 70 by default. */
  confidence?: number | null | undefined;
  /** Store the values encrypted. */
  sensitive?: boolean | null | undefined;
  /** Hold them for review, even if they need not wait. */
  propose?: boolean | null | undefined;
}

/** A relation that holds now. */
export interface GraphMatch {
  /** Where it starts. */
  source: EntitySummary;
  /** Its type. */
  type: string;
  /** Where it ends. */
  target: EntitySummary;
  /** 0 to 100, decayed until now. */
  confidence: number;
  /** Which step it is from the source asked for, or else from the target. */
  depth: number;
  /** Its own JSON object. */
  properties: Record<string, unknown>;
  /** The memory that states it. Archive that to end the relation. */
  memory: Memory | null;
}

/** The relations that fit a pattern. */
export interface GraphResult {
  /** Nearest first, each once. */
  matches: Array<GraphMatch>;
  /** Whether the search was cut at its limit, so that more may fit. */
  truncated: boolean;
}

/** An account at the OpenID Connect provider. */
export interface Identity {
  /** The provider. */
  issuer: string;
  /** The provider's id for the account. */
  subject: string;
}

/** What inferred a memory's kind, weight and class: Engram's own rules, or a language model. */
export type Inferrer = "LOCAL" | "MODEL";

/** How much a cited memory shaped the agent's work. */
export type Influence = "DECISIVE" | "CONTRIBUTING" | "CONSIDERED" | "IGNORED";

/** A person to let in by single sign-on. */
export interface InvitationInput {
  /** The address that their provider has verified. */
  email: string;
  /** The name that people see. By default, the address up to its @. */
  name?: string | null | undefined;
  /** MEMBER by default, and no higher than your own. */
  role?: Role | null | undefined;
  /** A person who is a member already, in place of name and role. */
  principal?: string | null | undefined;
}

/** A credential. Its secret is shown once, when it is created. */
export interface Key {
  /** An opaque id. */
  id: string;
  /** What the key is for. */
  name: string | null;
  /** Who holds it. */
  principal: Principal;
  /** The human for whom its agent acts. */
  onBehalfOf: Principal | null;
  /** The end user to whom it is bound, until that user is erased. */
  user: string | null;
  /** Whether it may use `userData` and `userErase`. */
  dataRights: boolean;
  /** The address that it invites. Such a key has no secret to show. */
  email: string | null;
  /** The account that opens it. Null until an invitation's claim. */
  identity: Identity | null;
  /** When it was created. */
  createdAt: string;
  /** When it stops working. */
  expiresAt: string | null;
  /** When it was revoked. */
  revokedAt: string | null;
}

/** A page of keys, oldest first. */
export interface KeyConnection {
  /** The keys on this page. */
  nodes: Array<Key>;
  /** Where the page ends. */
  pageInfo: PageInfo;
  /** How many keys there are, on all pages. */
  totalCount: number;
}

/** A new key. */
export interface KeyCreatePayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** The key. */
  key: Key | null;
  /** What to send as the Bearer token. It is not shown again. */
  secret: string | null;
}

/** A key to create. */
export interface KeyInput {
  /** The member who will hold it. */
  principal: string;
  /** For an agent's key: the human for whom it acts. */
  onBehalfOf?: string | null | undefined;
  /** Bind it to one end user. It then reads their memories and all that is shared, and writes only theirs. */
  user?: string | null | undefined;
  /** Let it use `userData` and `userErase`. */
  dataRights?: boolean | null | undefined;
  /** What the key is for. */
  name?: string | null | undefined;
  /** When it stops working. Never, by default. */
  expiresAt?: Date | string | null | undefined;
}

/** A key after a change. */
export interface KeyPayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** The key. */
  key: Key | null;
}

/** Learning that goes on after its call has returned. */
export interface LearningJob {
  /** Its id. The same call again gives the same job. */
  id: string;
  /** How far it is. */
  status: LearningStatus;
  /** The conversation that it learns from. */
  session: string;
  /** How often it was begun. */
  attempts: number;
  /** When it was asked for. */
  createdAt: string;
  /** When it was done or failed. It is kept for 7 days more. */
  finishedAt: string | null;
  /** What was not learned, or while it waits, why the last attempt failed. */
  notExtracted: Array<NotExtracted>;
  /** What was learned, as it is now. */
  memories: Array<Memory>;
}

/** How one kind of knowledge is learned from conversations. */
export type LearningMode = "ALWAYS" | "AGENTIC" | "PROPOSE" | "OFF";

/** How far a job is. A WAITING one has not begun, or will be tried again. */
export type LearningStatus = "WAITING" | "RUNNING" | "DONE" | "FAILED";

/** What linking an entity's earlier mentions did. */
export interface LinkedMentionsPayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** How many memories gained a link. */
  linkedCount: number | null;
}

/** A principal's place in the workspace. */
export interface Member {
  /** Who it is. */
  principal: Principal;
  /** What they may do. */
  role: Role;
  /** When they were added. */
  createdAt: string;
}

/** What one agent or person recalled and wrote. */
export interface MemberActivity {
  /** Who it was. */
  principal: Principal;
  /** What they did. */
  activity: Activity;
}

/** A person or an agent to add. */
export interface MemberInput {
  /** The name that people see. */
  name: string;
  /** USER by default. */
  kind?: PrincipalKind | null | undefined;
  /** MEMBER by default, and no higher than your own. */
  role?: Role | null | undefined;
}

/** An invited person. */
export interface MemberInvitePayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** The member. */
  member: Member | null;
  /** The invitation. `keyRevoke` ends it. */
  key: Key | null;
}

/** A member after a change. */
export interface MemberPayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** The member. */
  member: Member | null;
}

/** The results of a batch. Its own `userErrors` are those that refuse all of it. */
export interface MemoriesWritePayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** One for each input, in order. */
  results: Array<MemoryPayload>;
}

/** Anything that can be true or false: a note, a rule, a fact, a relation, a turn. */
export interface Memory {
  /** An opaque id. */
  id: string;
  /** Starts at 1, and rises with each change of text, class or status. */
  version: number;
  /** Where it is in its life. */
  status: MemoryStatus;
  /** A short heading. */
  title: string | null;
  /** What it says. */
  content: string;
  /** How settled it is. */
  memoryClass: MemoryClass;
  /** An open label, such as `constraint` or `gotcha`. */
  kind: string;
  /** How much it matters. */
  weight: Weight;
  /** How strictly a rule binds, 1 to 100. */
  enforcement: number | null;
  /** Where its content came from. */
  source: Source;
  /** Labels to filter by. */
  tags: Array<string>;
  /** Its group, such as `semantic`, `episodic` or `procedural`. */
  collection: string;
  /** The writer's own JSON object. */
  metadata: Record<string, unknown>;
  /** What it is relevant to. */
  scope: Scope;
  /** The scope that a narrowed caller named, inside the user's. */
  within: Scope | null;
  /** Whether a caller that was narrowed to its user wrote it. */
  byUser: boolean;
  /** Its id in another system. */
  externalId: string | null;
  /** The entities that it concerns. */
  entities: Array<AttachedEntity>;
  /** Whether it is stored encrypted, and so is not found by meaning. */
  sensitive: boolean;
  /** When what it describes happened. */
  occurredAt: string | null;
  /** When it became true. */
  validFrom: string | null;
  /** When it stops being true. */
  validUntil: string | null;
  /** When it was written. */
  createdAt: string;
  /** Who wrote it. An edit never changes this. */
  createdBy: Principal;
  /** The human for whom the agent wrote it. */
  onBehalfOf: Principal | null;
  /** When this version was made. */
  updatedAt: string;
  /** Who made this version. */
  updatedBy: Principal;
  /** When its confidence last started to decay. */
  evidenceAt: string;
  /** Set from when it is held until it is approved. */
  proposal: Proposal | null;
  /** Why an admin rejected it. */
  rejectionReason: string | null;
  /** For a fact by concept: the concept's keyword. */
  concept: string | null;
  /** For a relation: its type. */
  relationType: string | null;
  /** For a turn: its conversation. */
  session: string | null;
  /** For a turn: who said it. */
  speaker: string | null;
  /** The turns that it was learned from. */
  derivedFrom: Array<string>;
  /** How often it was cited. */
  citationCount: number;
  /** What its citations add up to. It ranks promotion candidates. */
  citationScore: number;
  /** How often an agent deviated from it while it was binding. */
  violationCount: number;
  /** How often it was recalled. It may lag by a few seconds. */
  accessCount: number;
  /** When it was last recalled. */
  lastAccessedAt: string | null;
  /** 0 to 100, decayed until now, or until `at` if no evidence comes before then. */
  confidence: number;
  /** The file that it was imported from. */
  origin: OriginType | null;
  /** Whether it is your own, or you are an admin. If not, a change to it needs `propose`. */
  viewerCanManage: boolean;
  /** The vector of this version's title and content, of length 1. A sensitive memory has none. An answer holds at most 800,000 such numbers. */
  embedding: Array<number> | null;
  /** The memory that it was written to replace. */
  supersedes: Memory | null;
  /** The memory that superseded it, or that it was merged into. */
  replacedBy: Memory | null;
  /** Its latest 200 earlier versions, oldest first. */
  revisions: Array<Revision>;
  /** Its latest 200 changes of class, oldest first. */
  promotions: Array<Promotion>;
  /** The latest 200 pieces of evidence for or against it, oldest first. */
  evidence: Array<Evidence>;
  /** Its latest 200 citations, oldest first. */
  citations: Array<Citation>;
  /** Up to 3 possible duplicates and conflicts in its scope, closest first. For a product's memory, they include the workspace's that it may outdate. */
  nearMatches: Array<NearMatch>;
}

/** Something that happened to a memory. */
export interface MemoryChange {
  /** Pass this as `after` to get the changes that followed it. */
  cursor: string;
  /** What happened. */
  kind: MemoryChangeKind;
  /** When it happened. */
  at: string;
  /** The memory that it happened to. */
  memoryId: string;
  /** The memory as it is now. Null if it was erased. */
  memory: Memory | null;
}

/** What happened to a memory. One that was PROPOSED is CHANGED when it is reviewed. */
export type MemoryChangeKind = "CREATED" | "PROPOSED" | "CHANGED" | "ERASED";

/** A stretch of the change feed. */
export interface MemoryChangePage {
  /** Oldest first. There may be few or none, with more to come. */
  changes: Array<MemoryChange>;
  /** Pass this as `after` to go on from here. */
  cursor: string;
  /** Whether the feed already goes further. */
  hasMore: boolean;
}

/** How settled a memory is. FACT means that a human confirmed it. */
export type MemoryClass = "OBSERVATION" | "RULE" | "FACT";

/** A page of memories, newest first. */
export interface MemoryConnection {
  /** The memories on this page. */
  nodes: Array<Memory>;
  /** Where the page ends. */
  pageInfo: PageInfo;
  /** How many memories match, on all pages. */
  totalCount: number;
}

/** An erased memory. */
export interface MemoryErasePayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** How many memories, proposed edits included. */
  memoriesErased: number;
  /** How many entities. */
  entitiesErased: number;
  /** For `userErase`: how many rules and facts wait for an admin to erase them. */
  memoriesWaiting: number;
  /** The id that it had. */
  erasedId: string | null;
}

/** Every given field must hold. A list matches any of its values, unless it says otherwise. */
export interface MemoryFilter {
  /** ACTIVE by default. */
  statuses?: ReadonlyArray<MemoryStatus> | null | undefined;
  /** How settled it is. */
  classes?: ReadonlyArray<MemoryClass> | null | undefined;
  /** Its kind. */
  kinds?: ReadonlyArray<string> | null | undefined;
  /** How much it matters. */
  weights?: ReadonlyArray<Weight> | null | undefined;
  /** Where it came from. */
  sources?: ReadonlyArray<Source> | null | undefined;
  /** It has all of these tags. */
  tags?: ReadonlyArray<string> | null | undefined;
  /** Its group. */
  collection?: string | null | undefined;
  /** Its scope. */
  scopes?: ReadonlyArray<ScopeInput> | null | undefined;
  /** The principal who wrote it. */
  createdBy?: string | null | undefined;
  /** An entity that it concerns. */
  entity?: string | null | undefined;
  /** Its id in another system. */
  externalId?: string | null | undefined;
  /** The conversation of which it is a turn. */
  session?: string | null | undefined;
  /** The memory that it proposes to change or replace. */
  proposalTarget?: string | null | undefined;
  /** Its least confidence now, 0 to 100. */
  minConfidence?: number | null | undefined;
  /** It was written at or after this time. */
  createdAfter?: Date | string | null | undefined;
  /** It was written before this time. */
  createdBefore?: Date | string | null | undefined;
  /** It was valid at this time. */
  validAt?: Date | string | null | undefined;
  /** Its metadata has each of these keys, with an equal value. */
  metadata?: object | null | undefined;
}

/** A memory to write. */
export interface MemoryInput {
  /** A short heading, up to 300 characters. */
  title?: string | null | undefined;
  /** An open label, `note` by default. Common ones: routine-change, constraint, bug-root-cause, convention-deviation, gotcha. */
  kind?: string | null | undefined;
  /** How much it matters. LOW by default. */
  weight?: Weight | null | undefined;
  /** How strictly a rule binds, 1 to 100. 50 by default. */
  enforcement?: number | null | undefined;
  /** By default USER_PROVIDED, or OBSERVATION from an agent. */
  source?: Source | null | undefined;
  /** Up to 50 labels to filter by. */
  tags?: ReadonlyArray<string> | null | undefined;
  /** Its group. `semantic` by default. */
  collection?: string | null | undefined;
  /** Your own JSON object, up to 64 kB. */
  metadata?: object | null | undefined;
  /** What it is relevant to. The whole workspace by default. */
  scope?: ScopeInput | null | undefined;
  /** Up to 50 entities that it is about. */
  entities?: ReadonlyArray<EntityInput> | null | undefined;
  /** When what it describes happened. */
  occurredAt?: Date | string | null | undefined;
  /** When it became true. */
  validFrom?: Date | string | null | undefined;
  /** When it stops being true, and being recalled. */
  validUntil?: Date | string | null | undefined;
  /** Its id in another system. */
  externalId?: string | null | undefined;
  /** What it says, up to 20,000 characters. */
  content: string;
  /** OBSERVATION by default. Only a human admin can write a FACT. */
  memoryClass?: MemoryClass | null | undefined;
  /** 0 to 100. By default 70, 80 or 100, by its class. */
  confidence?: number | null | undefined;
  /** The active memory that it replaces. What you leave out is taken from that: its class (at most RULE), weight, enforcement, kind, tags, collection, scope and entities. */
  supersedes?: string | null | undefined;
  /** Hold it for review, even if it need not wait. */
  propose?: boolean | null | undefined;
  /** Store it encrypted. It is then not found by meaning. */
  sensitive?: boolean | null | undefined;
  /** If you used it before, that memory is returned. */
  idempotencyKey?: string | null | undefined;
}

/** A memory after a change. */
export interface MemoryPayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** The memory. If the change was held, the PROPOSED one. */
  memory: Memory | null;
  /** False if nothing new was written, as for a repeated text. */
  created: boolean;
  /** The kinds of secret that were taken out. */
  redacted: Array<string>;
  /** For `memoryRemember`: what did the inferring. */
  inferredBy: Inferrer | null;
  /** What went otherwise than you may expect: the memory that you replace stays active for now, the confidence looks like a fraction, or `memoryRemember` could not use the language model. */
  warning: string | null;
  /** Up to 3 possible duplicates and conflicts of the memory, closest first. */
  nearMatches: Array<NearMatch>;
}

/** Where a memory is in its life. Only ACTIVE memories are recalled. */
export type MemoryStatus = "PROPOSED" | "ACTIVE" | "REJECTED" | "SUPERSEDED" | "ARCHIVED" | "MERGED";

/** The fields to change. Null clears a title, a time or an external id. */
export interface MemoryUpdateInput {
  /** A short heading, up to 300 characters. */
  title?: string | null | undefined;
  /** An open label, `note` by default. Common ones: routine-change, constraint, bug-root-cause, convention-deviation, gotcha. */
  kind?: string | null | undefined;
  /** How much it matters. LOW by default. */
  weight?: Weight | null | undefined;
  /** How strictly a rule binds, 1 to 100. 50 by default. */
  enforcement?: number | null | undefined;
  /** By default USER_PROVIDED, or OBSERVATION from an agent. */
  source?: Source | null | undefined;
  /** Up to 50 labels to filter by. */
  tags?: ReadonlyArray<string> | null | undefined;
  /** Its group. `semantic` by default. */
  collection?: string | null | undefined;
  /** Your own JSON object, up to 64 kB. */
  metadata?: object | null | undefined;
  /** What it is relevant to. The whole workspace by default. */
  scope?: ScopeInput | null | undefined;
  /** Up to 50 entities that it is about. */
  entities?: ReadonlyArray<EntityInput> | null | undefined;
  /** When what it describes happened. */
  occurredAt?: Date | string | null | undefined;
  /** When it became true. */
  validFrom?: Date | string | null | undefined;
  /** When it stops being true, and being recalled. */
  validUntil?: Date | string | null | undefined;
  /** Its id in another system. */
  externalId?: string | null | undefined;
  /** What it says, up to 20,000 characters. */
  content?: string | null | undefined;
}

export interface Mutation {
  /** Create a workspace in this organization, with you as its owner. For owners. */
  workspaceCreate: WorkspaceCreatePayload;
  /** Create an organization and its first workspace, with you as its owner. For owners. */
  organizationCreate: WorkspaceCreatePayload;
  /** Delete this workspace for good, with its members, keys and audit log. For owners. */
  workspaceDelete: WorkspaceDeletePayload;
  /** Add a person or an agent. For human admins. */
  memberAdd: MemberPayload;
  /** Let a person in by single sign-on. No email is sent. For human admins. */
  memberInvite: MemberInvitePayload;
  /** Change the role of the principal `id`. For human admins. */
  memberSetRole: MemberPayload;
  /** Remove the principal `id`, and end their keys. Their memories stay. For human admins. */
  memberRemove: MemberPayload;
  /** Create a key. For human admins. */
  keyCreate: KeyCreatePayload;
  /** End a key at once. For human admins. */
  keyRevoke: KeyPayload;
  /** Change the given parts of the policy. For human admins. */
  policyUpdate: PolicyPayload;
  /** Write a memory. The same text, scope and entities again return the existing one. */
  memoryWrite: MemoryPayload;
  /** Write up to 1,000 memories at once. One that is refused doesn't stop the others. */
  memoriesWrite: MemoriesWritePayload;
  /** Edit a memory, and keep its earlier version. An edit that must wait returns a PROPOSED copy. A FACT whose text changes is demoted, unless a human admin sets `confirm`. */
  memoryUpdate: MemoryPayload;
  /** Take a memory out of recall, and keep it. If that must wait, returns a PROPOSED copy. */
  memoryArchive: MemoryPayload;
  /** Bring back an archived or superseded memory. */
  memoryRestore: MemoryPayload;
  /** Erase a memory and its history for good. For humans. */
  memoryErase: MemoryErasePayload;
  /** Erase all that match for good. Here no `statuses` means all. For human admins. */
  memoriesErase: ErasurePayload;
  /** Erase all content for good. Members, keys, policy and the audit log stay. For owners. */
  workspaceErase: ErasurePayload;
  /** Approve the version that you read, with `edit` applied, and return the memory that now stands. If the target of a proposed edit has changed since, pass its version too. With `supersedes` it replaces that memory, and takes over its weight, enforcement and class (at most RULE). With `confirm` it becomes a FACT. For human admins. */
  memoryApprove: MemoryPayload;
  /** Reject a proposal. An agent that writes it again is told `reason`. For human admins. */
  memoryReject: MemoryPayload;
  /** Make a memory a RULE, or confirm it as a FACT. For human admins. */
  memoryPromote: MemoryPayload;
  /** Move a memory down the ladder. For human admins. */
  memoryDemote: MemoryPayload;
  /** Record evidence for or against a memory. It moves confidence and restarts its decay, unless it is an agent's against a rule or a critical memory, an agent's while all their writes are held, or anyone's but an admin's on a FACT. */
  memoryAddEvidence: MemoryPayload;
  /** Say which memories were used in a piece of work, and how. */
  memoriesCite: CitationsPayload;
  /** Create an entity, or add to the one that has this external id, or this name and type. */
  entityCreate: EntityPayload;
  /** Change an entity. `aliases` replaces its aliases, except those that a merge left. */
  entityUpdate: EntityPayload;
  /** Move all of an entity into another, which keeps its names and ids. For human admins. */
  entityMerge: EntityPayload;
  /** Link the active memories that named an entity before it had that name, each as a new version. For human admins. */
  entityLinkMentions: LinkedMentionsPayload;
  /** Erase an entity and all about it for good: by default also every memory that names it, and the turns that taught something of it. `dryRun` only counts. For human admins. */
  entityErase: ErasurePayload;
  /** Add a fact to an entity. Like any new memory, it starts as an OBSERVATION. */
  entityFactAdd: MemoryPayload;
  /** Add a dated event to an entity's timeline. */
  eventAdd: MemoryPayload;
  /** Relate two entities. The same ends, type and scope again return the existing relation. */
  relationAdd: MemoryPayload;
  /** A SINGLE value supersedes the one before it. MULTIPLE values add up, without repeats. */
  factSave: ValuesPayload;
  /** Define a concept before it has facts, or change its description. */
  conceptSave: ConceptPayload;
  /** Set or clear fields of a user's profile. */
  profileUpdate: ProfilePayload;
  /** Set or clear parts of a conversation's context. */
  sessionContextUpdate: SessionContextPayload;
  /** Write a key of your own state. An admin can write anyone's. */
  stateSet: StateSetPayload;
  /** Delete a key of your own state. An admin can delete anyone's. */
  stateDelete: StateDeletePayload;
  /** Decide on a pair, and return the kept memory. It takes over the class, enforcement and weight of one that it retires, where those are higher. If versions are given, both memories must still be at them, and nobody may have chosen to keep both. For human admins. */
  nearMatchResolve: MemoryPayload;
  /** Merge true duplicates, queue doubtful pairs and, if the policy allows it, archive faded observations. For admins. */
  consolidate: ConsolidatePayload;
  /** Write a memory from free text, such as "Remember that we bill through Stripe". Its kind, weight and class are inferred, and the class is never FACT. */
  memoryRemember: MemoryPayload;
  /** Store turns, and have the language model extract memories, entity facts, relations, events, facts by concept, profile fields and session context. The turns are kept even if the model fails, and the same call can then be sent again. */
  conversationLearn: ConversationLearnPayload;
  /** Have the language model read the stored turns that the session's summary does not yet cover. It brings the session's context up to date, and learns from them. */
  conversationCompress: ConversationCompressPayload;
  /** Add up to 1,000 turns to a conversation. A retry adds nothing: it is known by a turn's `externalId` or `at`, or else by repeating exactly the turns that end the conversation. */
  conversationAppend: ConversationAppendPayload;
  /** Archive the memories that a principal wrote at or after `since`, bring back those that it superseded, archived or edited, and take back its evidence. Its keys keep working. For human admins. */
  principalUndo: UndoPayload;
  /** Delete questions. One comes back if it finds nothing again. For admins. */
  unansweredQuestionsDismiss: QuestionsDismissPayload;
  /** Create a link that signs in to the console as you. For humans. */
  signInLinkCreate: SignInLinkPayload;
  /** Erase all of `userData` for good, and revoke the keys that are bound to the user. `dryRun` only counts. For human admins, and keys with data rights. */
  userErase: ErasurePayload;
  /** Create a webhook, which reports what happens from now on. For human admins. */
  webhookCreate: WebhookCreatePayload;
  /** Change the given parts of a webhook. For human admins. */
  webhookUpdate: WebhookPayload;
  /** Delete a webhook with its deliveries, pending ones too. For human admins. */
  webhookDelete: WebhookDeletePayload;
  /** Send a test, and wait up to 10 seconds for the receiver's answer. For human admins. */
  webhookTest: WebhookDeliveryPayload;
  /** Queue the delivery `id` to be sent now, under the same id. For human admins. */
  webhookDeliveryResend: WebhookDeliveryPayload;
}

/** An active memory that says nearly the same as another, or that the other may change. */
export interface NearMatch {
  /** The similar memory. */
  memory: Memory;
  /** What the two seem to be. */
  kind: NearMatchKind;
  /** Up to 1: their vectors' cosine or, outside English, their shared terms. */
  similarity: number;
  /** Whether the written memory may change it. A guess by wording. */
  possiblyOutdated: boolean;
}

/** Which pairs to list: those that seem to conflict, or those of them that hold a rule or a fact. */
export type NearMatchFilter = "CONFLICTS" | "DISPUTES";

/** What two similar memories seem to be, by their wording. It is a hint for a reader. */
export type NearMatchKind = "DUPLICATE" | "CONFLICT";

/** The pairs that wait for a decision. */
export interface NearMatchQueue {
  /** The closest first. A pair leaves once it is resolved. */
  pairs: Array<NearPair>;
  /** How many wait in all. */
  totalCount: number;
  /** False if many memories have not been compared: run `consolidate`. */
  upToDate: boolean;
}

/** What becomes of the other memory of a pair: merged into the kept one, superseded by it, or kept as well. */
export type NearMatchResolution = "MERGE" | "SUPERSEDE" | "KEEP_BOTH";

/** Two active memories that say nearly the same. */
export interface NearPair {
  /** The one that was written first. */
  older: Memory;
  /** The other. */
  newer: Memory;
  /** What they seem to be. */
  kind: NearMatchKind;
  /** Up to 1: their vectors' cosine or, outside English, their shared terms. */
  similarity: number;
  /** Whether the language model judged that one outdates the other. Null if it gave no verdict. */
  outdates: boolean | null;
  /** The one that, by that verdict, replaces the other. */
  proposedReplacement: Memory | null;
}

/** Something that was not learned. */
export interface NotExtracted {
  /** Why not. */
  code: ErrorCode;
  /** Why not, for a person to read. */
  message: string;
  /** Whether the same call may succeed later. */
  retryable: boolean;
  /** The sort of finding that was refused, such as `events`. Null if nothing was extracted. */
  part: string | null;
}

/** A group of workspaces. */
export interface Organization {
  /** An opaque id. */
  id: string;
  /** The name that people see. */
  name: string;
}

/** Where an imported memory stands in its file. */
export interface OriginType {
  /** Its path from the folder that was imported. */
  file: string;
  /** Its first line, or its row in a sheet or a table, counted from 1. */
  line: number | null;
  /** In a PDF: its first page, counted from 1. */
  page: number | null;
  /** All of that in words, with any sheet, table or paragraph. */
  location: string;
  /** What a sync knows the file by. An end user is not told. */
  source: string | null;
}

/** What waits for a person, and whether the memory is used. */
export interface Overview {
  /** How many wait for review. */
  proposals: number;
  /** When the oldest of them was written. */
  oldestProposalAt: string | null;
  /** How many pairs of `nearMatches` seem to conflict. */
  conflicts: number;
  /** How many rules and facts are in such a pair. */
  disputedRules: number;
  /** False if some writes have yet to be compared. */
  conflictsUpToDate: boolean;
  /** How many memories the query of that name has. */
  promotionCandidates: number;
  /** How many rules were cited as DEVIATED in the last 30 days. */
  rulesDeviatedFrom: number;
  /** Of everyone together. */
  activity: Activity;
  /** Of each who did anything, the busiest first. */
  byMember: Array<MemberActivity>;
  /** How many active memories were ever recalled. */
  used: number;
  /** How many were not, leaving out turns and sensitive values. */
  neverUsed: number;
  /** How many were recalled in the last 30 days, and have a confidence of less than the policy's `fadedBelow` plus 30. */
  fading: number;
}

/** A memory in one of the overview's lists. */
export interface OverviewEntry {
  /** The memory. */
  memory: Memory;
  /** How many in the last 30 days. Null except in DEVIATED_FROM. */
  deviations: number | null;
}

/** A page of one of the overview's lists. */
export interface OverviewEntryConnection {
  /** The entries on this page. */
  nodes: Array<OverviewEntry>;
  /** Where the page ends. */
  pageInfo: PageInfo;
}

/** A list of active memories behind one of the overview's figures. */
export type OverviewList = "MOST_USED" | "NEVER_USED" | "FADING" | "DEVIATED_FROM";

/** Where a page ends. */
export interface PageInfo {
  /** Whether more items follow. */
  hasNextPage: boolean;
  /** Pass this as `after` to get the next page. */
  endCursor: string | null;
}

/** What the workspace's admins have decided. */
export interface Policy {
  /** Whether every write by an agent waits for review. */
  holdAgentWrites: boolean;
  /** The cosine, 0 to 1, from which an agent's text is held for resembling a RULE or FACT. */
  resemblanceThreshold: number;
  /** The half-life of an OBSERVATION's confidence, in days. */
  observationHalfLifeDays: number;
  /** The half-life of a RULE's confidence, in days. */
  ruleHalfLifeDays: number;
  /** The confidence, 0 to 100, that decay approaches. */
  confidenceFloor: number;
  /** Whether consolidation archives faded observations. */
  archiveFaded: boolean;
  /** The confidence, 0 to 100, under which an observation has faded. */
  fadedBelow: number;
  /** Whether credentials of well-known shapes are taken out of writes. */
  redactSecrets: boolean;
  /** Whether questions that found nothing are kept a while. */
  keepUnansweredQuestions: boolean;
  /** How user profiles are learned. */
  profileMode: LearningMode;
  /** How entities, relations and events are learned. */
  entityMode: LearningMode;
  /** How session contexts are learned. */
  sessionMode: LearningMode;
  /** The entity tools that agents may not use. */
  disabledEntityTools: Array<EntityTool>;
}

/** The parts of the policy to change. `Policy` explains each. */
export interface PolicyInput {
  /** Hold every write by an agent. */
  holdAgentWrites?: boolean | null | undefined;
  /** A cosine, 0 to 1. */
  resemblanceThreshold?: number | null | undefined;
  /** In days, 0.01 to 36,500. */
  observationHalfLifeDays?: number | null | undefined;
  /** In days, 0.01 to 36,500. */
  ruleHalfLifeDays?: number | null | undefined;
  /** 0 to 100. */
  confidenceFloor?: number | null | undefined;
  /** Let consolidation archive faded observations. */
  archiveFaded?: boolean | null | undefined;
  /** 0 to 100. */
  fadedBelow?: number | null | undefined;
  /** Take credentials out of writes. */
  redactSecrets?: boolean | null | undefined;
  /** Turning it off deletes those that are kept. */
  keepUnansweredQuestions?: boolean | null | undefined;
  /** For user profiles. */
  profileMode?: LearningMode | null | undefined;
  /** For entities, relations and events. */
  entityMode?: LearningMode | null | undefined;
  /** For session contexts. */
  sessionMode?: LearningMode | null | undefined;
  /** Replaces the whole list. */
  disabledEntityTools?: ReadonlyArray<EntityTool> | null | undefined;
}

/** The policy after a change. */
export interface PolicyPayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** The whole policy. */
  policy: Policy | null;
}

/** A person or an agent. */
export interface Principal {
  /** An opaque id. */
  id: string;
  /** The name that people see. */
  name: string;
  /** Whether it is a person or a program. */
  kind: PrincipalKind;
}

/** Whether a principal is a person or a program. */
export type PrincipalKind = "USER" | "AGENT";

/** What the workspace's agents know of one user. */
export interface Profile {
  /** Your own id for the user. */
  user: string;
  /** An object with the current value of each field. */
  fields: unknown;
  /** The memory of each field, with its class, confidence and history. */
  memories: Array<Memory>;
}

/** The fields to change. The others stay. */
export interface ProfileInput {
  /** Your own id for the user. */
  user: string;
  /** An object of up to 100 fields with any JSON values. Null clears one. */
  fields: unknown;
  /** Store these values encrypted. */
  sensitive?: boolean | null | undefined;
  /** Hold them for review, even if they need not wait. */
  propose?: boolean | null | undefined;
}

/** A profile after a change. */
export interface ProfilePayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** A PROPOSED one waits for review. */
  memories: Array<Memory>;
  /** The kinds of secret that were taken out. */
  redacted: Array<string>;
  /** Says so if the confidence looks like a fraction of 1. */
  warning: string | null;
  /** The profile, without what waits for review. */
  profile: Profile | null;
}

/** A promotion, a demotion, or a confirmation of a FACT's text. */
export interface Promotion {
  /** An opaque id. */
  id: string;
  /** The memory that it happened to. */
  memoryId: string;
  /** When it happened. */
  at: string;
  /** Who did it. */
  by: Principal;
  /** The human for whom the agent acted. */
  onBehalfOf: Principal | null;
  /** The class before. */
  fromClass: MemoryClass;
  /** The class after. */
  toClass: MemoryClass;
  /** The enforcement after, 1 to 100. */
  enforcement: number | null;
  /** Why. */
  reason: string | null;
}

/** Memories as text for a prompt. */
export interface PromptContext {
  /** Markdown with one line for each memory. Empty if nothing fits. */
  text: string;
  /** Its length in tokens, by a cautious estimate. */
  tokens: number;
  /** The memories in the text, in its order. */
  memories: Array<Memory>;
  /** How many lines did not fit. */
  omitted: number;
  /** How many of those are rules. The text says so too, if it has room. */
  omittedRules: number;
  /** Whether nothing stored looks relevant to the query. */
  lowConfidence: boolean;
  /** Whether the embedding model failed. The rules are still there, but other memories were matched only by keyword. The text says so too, if it has room. */
  degraded: boolean;
}

/** Why a memory waits for review, and what approving it does. */
export interface Proposal {
  /** What approving it does. */
  action: ProposalAction;
  /** Why it was held. */
  reason: string;
  /** The version of `target` that its author saw. */
  targetVersion: number | null;
  /** The memory that it would supersede, edit, archive or erase. */
  target: Memory | null;
}

/** What approving a proposal does. */
export type ProposalAction = "CREATE" | "SUPERSEDE" | "EDIT" | "ARCHIVE" | "ERASE";

export interface Query {
  /** Who you are, and where. */
  viewer: Viewer;
  /** The workspace's policy. */
  policy: Policy;
  /** The workspace's people and agents, oldest first. For admins. */
  members: Array<Member>;
  /** All who wrote a memory of any status, whether or not they are still members. */
  authors: Array<Principal>;
  /** The workspace's keys, revoked ones too, oldest first and without their secrets: 50 to a page by default, and at most 500. For admins. */
  keys: KeyConnection;
  /** This workspace, and those that were created from it. For admins. */
  workspaces: Array<Workspace>;
  /** One memory of any status, or null if this workspace has none with that id. It also takes the short id that a tool or a COMPACT context shows. */
  memory: Memory | null;
  /** The memories that match, newest first: 50 to a page by default, and at most 500. */
  memories: MemoryConnection;
  /** What `memoryApprove` would do, or null if no such proposal waits. For human admins. */
  approvalPreview: ApprovalPreview | null;
  /** The observations and rules that citations speak for most, best first. */
  promotionCandidates: Array<Memory>;
  /** Find the active memories that answer a query: 10 by default, and at most 100. `asOf` answers from what the workspace held at that moment, as it read then. `validAt` answers with what was true at that moment, by `validFrom` and `validUntil`. */
  recall: RecallResult;
  /** Text for a prompt, within 2,000 tokens by default. Critical rules and those with an enforcement of 70 or more come first, then the `user`'s profile and the `session`'s context, the other rules, and the `limit` (20) most relevant memories. It draws on the workspace's scope, the calling agent's, the user's, the session's, and any further `scopes`. `format` is FULL by default. For a later turn of a conversation, list the memories that the model has as `alreadyGiven`: they are left out, and so is any rule that neither binds nor bears on the query. */
  context: PromptContext;
  /** One entity, or null. The id of a merged entity gives the one that it was merged into. */
  entity: Entity | null;
  /** Look an entity up by your own id, by a name or alias, or else by a part of one. */
  entityFind: EntityFinding;
  /** Up to 10 entities whose names suggest that they are this one. For admins. */
  entityDuplicates: Array<Entity>;
  /** The entities that match, oldest first: 50 to a page by default, and at most 500. */
  entities: EntityConnection;
  /** The relations that lead from `source`, to `target`, or from one to the other, in up to `maxDepth` steps (1 by default, at most 10). `limit` is 100 by default, at most 1,000. */
  graph: GraphResult;
  /** The facts of a concept, of the concepts closest in meaning to `description`, or of all. For a SINGLE concept an answer gives way to one of a higher priority that is at least as settled, unless `includeOverridden` is set. */
  facts: Array<Fact>;
  /** The workspace's concepts, by keyword. There are at most 2,000. */
  concepts: Array<Concept>;
  /** A user's profile, or null if it has no fields. */
  profile: Profile | null;
  /** A conversation's context, or null if it is empty. */
  sessionContext: SessionContext | null;
  /** One entry, or null. `agent` is a member's id or name, and by default your own. */
  stateEntry: StateEntry | null;
  /** An agent's entries, by key: 50 to a page by default, and at most 500. */
  stateEntries: StateEntryConnection;
  /** Possible duplicates and conflicts: 50 by default, and at most 500. For admins. */
  nearMatches: NearMatchQueue;
  /** A job of `conversationLearn`, or null if there is none with this id. */
  learningJob: LearningJob | null;
  /** The change feed, for polling: at most 500 changes after a cursor, where "0" is the beginning. Without `after` there are none, and `cursor` marks the present. */
  memoryChanges: MemoryChangePage;
  /** The audit log, newest first: 50 to a page by default, and at most 500. For admins. */
  auditRecords: AuditRecordConnection;
  /** Verify the chain, that it passes through `checkpoint`, and that no memory was changed behind Engram's back. For admins. */
  auditVerification: AuditVerification;
  /** What `principalUndo` would do. Each list holds `first` items, 25 by default and at most 500, after leaving out `skip`. For admins. */
  undoPreview: UndoPreview;
  /** The figures of the console's first page. For admins. */
  overview: Overview;
  /** The memories behind a figure: 50 by default, and at most 500. The first is the most used, the oldest unused, the last recalled or the most deviated from. For admins. */
  overviewList: OverviewEntryConnection;
  /** The latest 200 of the last 14 days, the most asked first. There are none unless the policy has `keepUnansweredQuestions`. For admins. */
  unansweredQuestions: Array<UnansweredQuestion>;
  /** The end users, or those whose id holds `search`: 50 to a page by default, and at most 500. For admins. */
  endUsers: EndUserConnection;
  /** All that `userErase` would erase. For human admins, and keys with data rights. */
  userData: UserData;
  /** The workspace's webhooks, oldest first. For human admins. */
  webhooks: Array<Webhook>;
  /** The deliveries of the webhook `id`, or only those that are PENDING or FAILED: 50 to a page by default, and at most 500. For human admins. */
  webhookDeliveries: WebhookDeliveryConnection;
}

/** The result of dismissing questions. */
export interface QuestionsDismissPayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** How many were deleted. Unknown ids don't count. */
  dismissedCount: number | null;
}

/** A recalled memory. */
export interface RecallHit {
  /** The memory. */
  memory: Memory;
  /** How well it answers the query. Higher is better, and it can exceed 1. */
  score: number;
  /** The score, part by part. */
  explanation: ScoreExplanation;
  /** False if it is only among the closest. It then doesn't count as recalled. */
  relevant: boolean;
  /** A newer memory that seems to change this one, by a guess from their wording. If that is of a lower class, this one is only disputed, and still holds. */
  possiblyOutdatedBy: Memory | null;
}

/** The memories that answer a query. */
export interface RecallResult {
  /** Best first. */
  hits: Array<RecallHit>;
  /** Whether nothing stored looks relevant. */
  lowConfidence: boolean;
  /** Whether the embedding model failed, so that only keywords were matched. */
  degraded: boolean;
}

/** A directed relation between two entities. */
export interface RelationInput {
  /** 0 to 100. 70 by default. */
  confidence?: number | null | undefined;
  /** What it is relevant to. The whole workspace by default. */
  scope?: ScopeInput | null | undefined;
  /** When it became true. */
  validFrom?: Date | string | null | undefined;
  /** When it stops being true. */
  validUntil?: Date | string | null | undefined;
  /** Hold it for review, even if it need not wait. */
  propose?: boolean | null | undefined;
  /** Where it starts. */
  source: EntityInput;
  /** works_at, knows_about, related_to, depends_on, owned_by, created_by, located_in, part_of, uses, produces, or any other text. */
  type: string;
  /** Where it ends. */
  target: EntityInput;
  /** Your own JSON object, kept as the memory's `metadata`. */
  properties?: object | null | undefined;
}

/** An earlier version of a memory. */
export interface Revision {
  /** The memory as it was then. */
  memory: Memory;
  /** When the next version took its place. */
  replacedAt: string;
}

/** What a member may do in a workspace. Each role includes the ones before it. */
export type Role = "VIEWER" | "MEMBER" | "ADMIN" | "OWNER";

/** What a memory is relevant to. */
export interface Scope {
  /** The kind of scope. */
  type: ScopeType;
  /** Which product, feature, agent, user or session. */
  name: string | null;
}

/** What a memory is relevant to. A USER's is also private to that end user. */
export interface ScopeInput {
  /** The kind of scope. */
  type: ScopeType;
  /** Which one. Every type but WORKSPACE needs it. */
  name?: string | null | undefined;
}

/** What a memory is relevant to. A USER's is also private to that end user. */
export type ScopeType = "WORKSPACE" | "PRODUCT" | "FEATURE" | "AGENT" | "USER" | "SESSION";

/** The parts that add up to a hit's score. */
export interface ScoreExplanation {
  /** How close the memory's vector is to the query's, 0 to 1. */
  meaning: number;
  /** For the query's words that it holds. Rare ones count most. */
  keywords: number;
  /** For an identifier of the query that it holds, such as a ticket id. */
  exact: number;
  /** What a turn gains or loses by the turns around it. */
  conversation: number;
  /** For being said by, or naming, a speaker whom the query names. */
  speaker: number;
  /** For fitting a date that the query names, telling when if it asks, or changing an older hit. */
  time: number;
  /** For sharing an entity with the best hit. */
  graph: number;
  /** For its class, weight, confidence and recency. It breaks near ties, and keeps a rule or fact above a hit that disputes it. */
  standing: number;
}

/** Where one conversation stands. */
export interface SessionContext {
  /** Your own id for the conversation. */
  session: string;
  /** What has happened so far. */
  summary: string | null;
  /** What the user wants. */
  goal: string | null;
  /** The steps towards it. */
  plan: Array<string>;
  /** What is still to be settled. */
  openItems: Array<string>;
  /** What has been settled. */
  decisions: Array<string>;
  /** The memory of each part, with its class, confidence and history. */
  memories: Array<Memory>;
}

/** The parts to replace. The others stay, and an empty text or list clears one. */
export interface SessionContextInput {
  /** Your own id for the conversation. */
  session: string;
  /** Whose conversation it is, so that it is erased with the user. */
  user?: string | null | undefined;
  /** What has happened so far. */
  summary?: string | null | undefined;
  /** What the user wants. */
  goal?: string | null | undefined;
  /** The steps towards it, one line each. */
  plan?: ReadonlyArray<string> | null | undefined;
  /** What is still to be settled, one line each. */
  openItems?: ReadonlyArray<string> | null | undefined;
  /** What has been settled, one line each. */
  decisions?: ReadonlyArray<string> | null | undefined;
  /** Hold them for review, even if they need not wait. */
  propose?: boolean | null | undefined;
}

/** A session's context after a change. */
export interface SessionContextPayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** A PROPOSED one waits for review. */
  memories: Array<Memory>;
  /** The kinds of secret that were taken out. */
  redacted: Array<string>;
  /** Says so if the confidence looks like a fraction of 1. */
  warning: string | null;
  /** The context, without what waits for review. */
  sessionContext: SessionContext | null;
}

/** A link that signs its first visitor in to the console. */
export interface SignInLinkPayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** Put it after the server's address. It works once, within an hour. */
  path: string | null;
}

/** Where a memory's content came from. */
export type Source = "USER_PROVIDED" | "OBSERVATION" | "CONVERSATION" | "DOCUMENT" | "INFERENCE" | "SYSTEM";

/** The result of deleting a key. */
export interface StateDeletePayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** False if there was no such key. */
  deleted: boolean;
}

/** One key of an agent's state. */
export interface StateEntry {
  /** The member whose state it is. */
  agentId: string;
  /** The key. */
  key: string;
  /** Any JSON value. */
  value: unknown | null;
  /** Starts at 1, and rises with each write. */
  version: number;
  /** Whether the value is stored encrypted. */
  sensitive: boolean;
  /** When it was last written. */
  updatedAt: string;
}

/** A page of an agent's state, by key. */
export interface StateEntryConnection {
  /** The entries on this page. */
  nodes: Array<StateEntry>;
  /** Where the page ends. */
  pageInfo: PageInfo;
}

/** A value to store under a key. */
export interface StateInput {
  /** A member's id or name. By default your own. */
  agent?: string | null | undefined;
  /** Up to 200 characters, compared exactly. */
  key: string;
  /** Any JSON value, up to 64 kB. */
  value?: unknown | null | undefined;
  /** Write only at this version. 0 means a new key. */
  expectedVersion?: number | null | undefined;
  /** Store it encrypted. By default, as it was stored before. */
  sensitive?: boolean | null | undefined;
}

/** An entry after a write. */
export interface StateSetPayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** The entry. */
  entry: StateEntry | null;
  /** The kinds of secret that were taken out. */
  redacted: Array<string>;
}

export interface Subscription {
  /** New, proposed, changed and erased memories, in order: from now on, or after a cursor, where "0" is the beginning. It ends with an error when its key does. */
  memoryChanged: MemoryChange;
}

/** What one speaker said. */
export interface TurnInput {
  /** Who said it. */
  speaker: string;
  /** What they said. */
  text: string;
  /** When. A time with no offset is UTC. */
  at?: Date | string | null | undefined;
  /** Its id in your system, unique within the session. */
  externalId?: string | null | undefined;
}

/** A question to which a recall or a context found nothing relevant. */
export interface UnansweredQuestion {
  /** Its id. */
  id: string;
  /** Its first 300 characters, without credentials. */
  text: string;
  /** How often it found nothing. */
  times: number;
  /** When it last did. */
  askedAt: string;
}

/** Something of the principal's that an undo leaves in effect. */
export interface UndoLeftover {
  /** What stays, and why. */
  reason: string;
  /** The memory or the entity, if it is about one. */
  targetId: string | null;
}

/** What was undone. */
export interface UndoPayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** How many memories were archived. */
  archivedCount: number | null;
  /** How many came back. */
  restoredCount: number | null;
  /** How many reports of evidence were taken back. */
  evidenceCount: number | null;
  /** How many things stay. `undoPreview` lists them. */
  remainingCount: number | null;
}

/** What `principalUndo` would do. Each list is one page, newest first. */
export interface UndoPreview {
  /** How many of the principal's memories would be archived. */
  archivedCount: number;
  /** How many that it superseded, archived or edited would come back. */
  restoredCount: number;
  /** How many of its reports of evidence would be taken back. */
  evidenceCount: number;
  /** How many memories those reports are about. */
  reassessedCount: number;
  /** How many things would stay in effect. */
  remainingCount: number;
  /** Those that would be archived. */
  archived: Array<Memory>;
  /** Those that would come back, as they read before. */
  restored: Array<Memory>;
  /** Those whose confidence would no longer rest on its evidence. */
  reassessed: Array<Memory>;
  /** What would stay in effect. */
  remaining: Array<UndoLeftover>;
}

/** All that is held for one end user. */
export interface UserData {
  /** Your own id for them. */
  user: string;
  /** Their own entities, and those that only their memories name. */
  entities: Array<Entity>;
  /** Their own concepts. */
  concepts: Array<Concept>;
  /** The key-value entries that agents keep for them. */
  state: Array<StateEntry>;
  /** The citations that were made for them. */
  citations: Array<Citation>;
  /** The keys that are bound to them. */
  keys: Array<Key>;
  /** Their memories, profile and conversations of any status, and what was learned from those: 50 to a page by default, and at most 500. */
  memories: UserMemoryConnection;
  /** All of it with each memory's history, as the JSON text of `GET /api/user-data`. */
  download: string;
}

/** A mistake that the caller can mend by changing the request. */
export interface UserError {
  /** The kind of mistake. */
  code: ErrorCode;
  /** The argument or input field at fault, as a dotted path. */
  field: string | null;
  /** What is wrong, for a person to read. */
  message: string;
}

/** A page of the memories that are held for a user, newest first. */
export interface UserMemoryConnection {
  /** The memories on this page. */
  nodes: Array<Memory>;
  /** Where the page ends. */
  pageInfo: PageInfo;
  /** How many there are, on all pages. */
  totalCount: number;
}

/** The memories that hold the values that were given. */
export interface ValuesPayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** A PROPOSED one waits for review. */
  memories: Array<Memory>;
  /** The kinds of secret that were taken out. */
  redacted: Array<string>;
  /** Says so if the confidence looks like a fraction of 1. */
  warning: string | null;
}

/** What the request's key stands for. */
export interface Viewer {
  /** Who holds the key. */
  principal: Principal;
  /** The human for whom the agent acts. */
  onBehalfOf: Principal | null;
  /** The role in force: the lesser of the two, for an agent acting for a human. */
  role: Role;
  /** The end user to whom the request is narrowed. */
  user: string | null;
  /** The only workspace that the key reaches. */
  workspace: Workspace;
  /** The organization that holds the workspace. */
  organization: Organization;
  /** Whether the server has one, and so can learn from conversations. */
  hasLanguageModel: boolean;
}

/** An address that is told what happens in the workspace. */
export interface Webhook {
  /** Its id. */
  id: string;
  /** What it reports. */
  events: Array<WebhookEvent>;
  /** How its messages read. */
  format: WebhookFormat;
  /** Whether they hold the text of memories that are not private. */
  includeText: boolean;
  /** Nothing is sent meanwhile. What happens is sent afterwards. */
  paused: boolean;
  /** When it was created. */
  createdAt: string;
  /** Who created it. */
  createdBy: Principal;
  /** Where it posts. Null on a server that lacks the key with which this was encrypted. */
  url: string | null;
}

/** A new webhook. */
export interface WebhookCreatePayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** The webhook. */
  webhook: Webhook | null;
  /** What its messages are signed with. It is not shown again. */
  secret: string | null;
}

/** A deleted webhook. */
export interface WebhookDeletePayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** The id that it had. */
  deletedId: string | null;
}

/** One message to a webhook, with the outcome of its latest attempt. */
export interface WebhookDelivery {
  /** Its id, which the receiver gets as the header `webhook-id`. */
  id: string;
  /** Whether it has arrived. */
  status: WebhookDeliveryStatus;
  /** When it was queued. */
  createdAt: string;
  /** How often it has been tried. */
  attempts: number;
  /** When it was last tried. */
  attemptedAt: string | null;
  /** When it is due, while it is PENDING. */
  nextAttemptAt: string | null;
  /** The HTTP status of the receiver's answer, if it gave one. */
  responseStatus: number | null;
  /** Why the latest attempt failed, for a person to read. */
  problem: string | null;
  /** The types of event that it reports. A test has none. */
  events: Array<WebhookEvent>;
  /** How many events it reports. Only a SLACK message has several. */
  eventCount: number;
}

/** A page of deliveries, newest first. */
export interface WebhookDeliveryConnection {
  /** The deliveries on this page. */
  nodes: Array<WebhookDelivery>;
  /** Where the page ends. */
  pageInfo: PageInfo;
}

/** A delivery that an admin asked for. */
export interface WebhookDeliveryPayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** The delivery. Its `status` says whether it has arrived. */
  delivery: WebhookDelivery | null;
}

/** A PENDING delivery will be tried, or tried again. A FAILED one has been given up. */
export type WebhookDeliveryStatus = "PENDING" | "DELIVERED" | "FAILED";

/** What a webhook can report. */
export type WebhookEvent = "MEMORY_PROPOSED" | "PROPOSAL_DECIDED" | "CONFLICT_FOUND" | "RULE_VIOLATED" | "MEMORY_CHANGED";

/** STANDARD sends one JSON event in each request. SLACK sends a chat message for each burst. */
export type WebhookFormat = "STANDARD" | "SLACK";

/** A webhook to create. */
export interface WebhookInput {
  /** A public HTTP or HTTPS address. */
  url: string;
  /** What to report. At least one. */
  events: ReadonlyArray<WebhookEvent>;
  /** STANDARD by default. It can't be changed later. */
  format?: WebhookFormat | null | undefined;
  /** Send the text of memories too, though never a sensitive or an end user's one. Off by default. */
  includeText?: boolean | null | undefined;
}

/** A webhook after a change. */
export interface WebhookPayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** The webhook. */
  webhook: Webhook | null;
}

/** The parts of a webhook to change. They also apply to the deliveries that are pending. */
export interface WebhookUpdateInput {
  /** A public HTTP or HTTPS address. The secret stays. */
  url?: string | null | undefined;
  /** Replaces the whole list, for later events. */
  events?: ReadonlyArray<WebhookEvent> | null | undefined;
  /** Send the text of memories that are not private. */
  includeText?: boolean | null | undefined;
  /** Hold all messages back until this is false again. */
  paused?: boolean | null | undefined;
}

/** How much a memory matters. */
export type Weight = "LOW" | "HIGH" | "CRITICAL";

/** A team's memory. Nothing crosses from one workspace to another. */
export interface Workspace {
  /** An opaque id. */
  id: string;
  /** The name that people see. */
  name: string;
  /** The organization that holds it. */
  organizationId: string;
  /** When it was created. */
  createdAt: string;
}

/** A new workspace. */
export interface WorkspaceCreatePayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** The workspace. */
  workspace: Workspace | null;
  /** The secret of its owner's key. It is not shown again. */
  ownerKey: string | null;
}

/** A deleted workspace. */
export interface WorkspaceDeletePayload {
  /** Why nothing changed. Empty on success. */
  userErrors: Array<UserError>;
  /** The id that it had. */
  deletedId: string | null;
}

export interface QueryArguments {
  viewer: Record<string, never>;
  policy: Record<string, never>;
  members: Record<string, never>;
  authors: Record<string, never>;
  keys: {
    first?: number | null | undefined;
    after?: string | null | undefined;
  };
  workspaces: Record<string, never>;
  memory: {
    id: string;
  };
  memories: {
    filter?: MemoryFilter | null | undefined;
    first?: number | null | undefined;
    after?: string | null | undefined;
  };
  approvalPreview: {
    id: string;
    supersedes?: string | null | undefined;
  };
  promotionCandidates: {
    first?: number | null | undefined;
  };
  recall: {
    query: string;
    limit?: number | null | undefined;
    filter?: MemoryFilter | null | undefined;
    asOf?: Date | string | null | undefined;
    validAt?: Date | string | null | undefined;
  };
  context: {
    query: string;
    tokenBudget?: number | null | undefined;
    scopes?: ReadonlyArray<ScopeInput> | null | undefined;
    user?: string | null | undefined;
    session?: string | null | undefined;
    limit?: number | null | undefined;
    format?: ContextFormat | null | undefined;
    alreadyGiven?: ReadonlyArray<string> | null | undefined;
  };
  entity: {
    id: string;
  };
  entityFind: {
    name?: string | null | undefined;
    type?: string | null | undefined;
    externalId?: string | null | undefined;
  };
  entityDuplicates: {
    id: string;
  };
  entities: {
    filter?: EntityFilter | null | undefined;
    first?: number | null | undefined;
    after?: string | null | undefined;
  };
  graph: {
    source?: string | null | undefined;
    type?: string | null | undefined;
    target?: string | null | undefined;
    maxDepth?: number | null | undefined;
    limit?: number | null | undefined;
  };
  facts: {
    concept?: string | null | undefined;
    description?: string | null | undefined;
    subjects?: ReadonlyArray<string> | null | undefined;
    scopes?: ReadonlyArray<ScopeInput> | null | undefined;
    includeOverridden?: boolean | undefined;
  };
  concepts: Record<string, never>;
  profile: {
    user: string;
  };
  sessionContext: {
    session: string;
  };
  stateEntry: {
    key: string;
    agent?: string | null | undefined;
  };
  stateEntries: {
    agent?: string | null | undefined;
    first?: number | null | undefined;
    after?: string | null | undefined;
  };
  nearMatches: {
    first?: number | null | undefined;
    only?: NearMatchFilter | null | undefined;
  };
  learningJob: {
    id: string;
  };
  memoryChanges: {
    after?: string | null | undefined;
    first?: number | null | undefined;
  };
  auditRecords: {
    filter?: AuditFilter | null | undefined;
    first?: number | null | undefined;
    after?: string | null | undefined;
  };
  auditVerification: {
    checkpoint?: AuditCheckpointInput | null | undefined;
  };
  undoPreview: {
    principal: string;
    since: Date | string;
    first?: number | null | undefined;
    skip?: number | null | undefined;
  };
  overview: Record<string, never>;
  overviewList: {
    list: OverviewList;
    first?: number | null | undefined;
    after?: string | null | undefined;
  };
  unansweredQuestions: Record<string, never>;
  endUsers: {
    search?: string | null | undefined;
    first?: number | null | undefined;
    after?: string | null | undefined;
  };
  userData: {
    user: string;
  };
  webhooks: Record<string, never>;
  webhookDeliveries: {
    id: string;
    undelivered?: boolean | null | undefined;
    first?: number | null | undefined;
    after?: string | null | undefined;
  };
}

/** Each argument's GraphQL type, with which a request declares its variables. */
export const QUERY_SIGNATURES = {
  viewer: {},
  policy: {},
  members: {},
  authors: {},
  keys: {"first": "Int", "after": "String"},
  workspaces: {},
  memory: {"id": "ID!"},
  memories: {"filter": "MemoryFilter", "first": "Int", "after": "String"},
  approvalPreview: {"id": "ID!", "supersedes": "ID"},
  promotionCandidates: {"first": "Int"},
  recall: {"query": "String!", "limit": "Int", "filter": "MemoryFilter", "asOf": "DateTime", "validAt": "DateTime"},
  context: {"query": "String!", "tokenBudget": "Int", "scopes": "[ScopeInput!]", "user": "String", "session": "String", "limit": "Int", "format": "ContextFormat", "alreadyGiven": "[ID!]"},
  entity: {"id": "ID!"},
  entityFind: {"name": "String", "type": "String", "externalId": "String"},
  entityDuplicates: {"id": "ID!"},
  entities: {"filter": "EntityFilter", "first": "Int", "after": "String"},
  graph: {"source": "ID", "type": "String", "target": "ID", "maxDepth": "Int", "limit": "Int"},
  facts: {"concept": "String", "description": "String", "subjects": "[ID!]", "scopes": "[ScopeInput!]", "includeOverridden": "Boolean!"},
  concepts: {},
  profile: {"user": "String!"},
  sessionContext: {"session": "String!"},
  stateEntry: {"key": "String!", "agent": "ID"},
  stateEntries: {"agent": "ID", "first": "Int", "after": "String"},
  nearMatches: {"first": "Int", "only": "NearMatchFilter"},
  learningJob: {"id": "ID!"},
  memoryChanges: {"after": "String", "first": "Int"},
  auditRecords: {"filter": "AuditFilter", "first": "Int", "after": "String"},
  auditVerification: {"checkpoint": "AuditCheckpointInput"},
  undoPreview: {"principal": "ID!", "since": "DateTime!", "first": "Int", "skip": "Int"},
  overview: {},
  overviewList: {"list": "OverviewList!", "first": "Int", "after": "String"},
  unansweredQuestions: {},
  endUsers: {"search": "String", "first": "Int", "after": "String"},
  userData: {"user": "String!"},
  webhooks: {},
  webhookDeliveries: {"id": "ID!", "undelivered": "Boolean", "first": "Int", "after": "String"},
};

export interface MutationArguments {
  workspaceCreate: {
    name: string;
  };
  organizationCreate: {
    name: string;
    workspaceName?: string | null | undefined;
  };
  workspaceDelete: {
    confirmName: string;
  };
  memberAdd: {
    input: MemberInput;
  };
  memberInvite: {
    input: InvitationInput;
  };
  memberSetRole: {
    id: string;
    role: Role;
  };
  memberRemove: {
    id: string;
  };
  keyCreate: {
    input: KeyInput;
  };
  keyRevoke: {
    id: string;
  };
  policyUpdate: {
    input: PolicyInput;
  };
  memoryWrite: {
    input: MemoryInput;
  };
  memoriesWrite: {
    inputs: ReadonlyArray<MemoryInput>;
  };
  memoryUpdate: {
    id: string;
    input: MemoryUpdateInput;
    expectedVersion?: number | null | undefined;
    propose?: boolean | undefined;
    confirm?: boolean | undefined;
  };
  memoryArchive: {
    id: string;
    expectedVersion?: number | null | undefined;
    propose?: boolean | undefined;
  };
  memoryRestore: {
    id: string;
    expectedVersion?: number | null | undefined;
  };
  memoryErase: {
    id: string;
  };
  memoriesErase: {
    filter: MemoryFilter;
  };
  workspaceErase: {
    confirmName: string;
  };
  memoryApprove: {
    id: string;
    expectedVersion: number;
    edit?: MemoryUpdateInput | null | undefined;
    expectedTargetVersion?: number | null | undefined;
    confirm?: boolean | undefined;
    supersedes?: string | null | undefined;
  };
  memoryReject: {
    id: string;
    reason?: string | null | undefined;
    expectedVersion?: number | null | undefined;
  };
  memoryPromote: {
    id: string;
    expectedVersion: number;
    input: ClassChangeInput;
  };
  memoryDemote: {
    id: string;
    expectedVersion: number;
    input: ClassChangeInput;
  };
  memoryAddEvidence: {
    id: string;
    supports: boolean;
    note?: string | null | undefined;
  };
  memoriesCite: {
    citations: ReadonlyArray<CitationInput>;
  };
  entityCreate: {
    input: EntityCreateInput;
  };
  entityUpdate: {
    id: string;
    input: EntityUpdateInput;
    expectedVersion?: number | null | undefined;
  };
  entityMerge: {
    id: string;
    into: string;
  };
  entityLinkMentions: {
    id: string;
  };
  entityErase: {
    id: string;
    includeMentions?: boolean | undefined;
    dryRun?: boolean | undefined;
  };
  entityFactAdd: {
    input: EntityFactInput;
  };
  eventAdd: {
    input: EventInput;
  };
  relationAdd: {
    input: RelationInput;
  };
  factSave: {
    input: FactInput;
  };
  conceptSave: {
    input: ConceptInput;
  };
  profileUpdate: {
    input: ProfileInput;
  };
  sessionContextUpdate: {
    input: SessionContextInput;
  };
  stateSet: {
    input: StateInput;
  };
  stateDelete: {
    key: string;
    agent?: string | null | undefined;
    expectedVersion?: number | null | undefined;
  };
  nearMatchResolve: {
    keep: string;
    other: string;
    resolution: NearMatchResolution;
    keepVersion?: number | null | undefined;
    otherVersion?: number | null | undefined;
  };
  consolidate: {
    dryRun?: boolean | undefined;
  };
  memoryRemember: {
    text: string;
    scope?: ScopeInput | null | undefined;
    propose?: boolean | undefined;
    idempotencyKey?: string | null | undefined;
  };
  conversationLearn: {
    input: ConversationLearnInput;
  };
  conversationCompress: {
    input: ConversationCompressInput;
  };
  conversationAppend: {
    session: string;
    turns: ReadonlyArray<TurnInput>;
    scope?: ScopeInput | null | undefined;
  };
  principalUndo: {
    principal: string;
    since: Date | string;
  };
  unansweredQuestionsDismiss: {
    ids: ReadonlyArray<string>;
  };
  signInLinkCreate: Record<string, never>;
  userErase: {
    user: string;
    dryRun?: boolean | undefined;
  };
  webhookCreate: {
    input: WebhookInput;
  };
  webhookUpdate: {
    id: string;
    input: WebhookUpdateInput;
  };
  webhookDelete: {
    id: string;
  };
  webhookTest: {
    id: string;
  };
  webhookDeliveryResend: {
    id: string;
  };
}

/** Each argument's GraphQL type, with which a request declares its variables. */
export const MUTATION_SIGNATURES = {
  workspaceCreate: {"name": "String!"},
  organizationCreate: {"name": "String!", "workspaceName": "String"},
  workspaceDelete: {"confirmName": "String!"},
  memberAdd: {"input": "MemberInput!"},
  memberInvite: {"input": "InvitationInput!"},
  memberSetRole: {"id": "ID!", "role": "Role!"},
  memberRemove: {"id": "ID!"},
  keyCreate: {"input": "KeyInput!"},
  keyRevoke: {"id": "ID!"},
  policyUpdate: {"input": "PolicyInput!"},
  memoryWrite: {"input": "MemoryInput!"},
  memoriesWrite: {"inputs": "[MemoryInput!]!"},
  memoryUpdate: {"id": "ID!", "input": "MemoryUpdateInput!", "expectedVersion": "Int", "propose": "Boolean!", "confirm": "Boolean!"},
  memoryArchive: {"id": "ID!", "expectedVersion": "Int", "propose": "Boolean!"},
  memoryRestore: {"id": "ID!", "expectedVersion": "Int"},
  memoryErase: {"id": "ID!"},
  memoriesErase: {"filter": "MemoryFilter!"},
  workspaceErase: {"confirmName": "String!"},
  memoryApprove: {"id": "ID!", "expectedVersion": "Int!", "edit": "MemoryUpdateInput", "expectedTargetVersion": "Int", "confirm": "Boolean!", "supersedes": "ID"},
  memoryReject: {"id": "ID!", "reason": "String", "expectedVersion": "Int"},
  memoryPromote: {"id": "ID!", "expectedVersion": "Int!", "input": "ClassChangeInput!"},
  memoryDemote: {"id": "ID!", "expectedVersion": "Int!", "input": "ClassChangeInput!"},
  memoryAddEvidence: {"id": "ID!", "supports": "Boolean!", "note": "String"},
  memoriesCite: {"citations": "[CitationInput!]!"},
  entityCreate: {"input": "EntityCreateInput!"},
  entityUpdate: {"id": "ID!", "input": "EntityUpdateInput!", "expectedVersion": "Int"},
  entityMerge: {"id": "ID!", "into": "ID!"},
  entityLinkMentions: {"id": "ID!"},
  entityErase: {"id": "ID!", "includeMentions": "Boolean!", "dryRun": "Boolean!"},
  entityFactAdd: {"input": "EntityFactInput!"},
  eventAdd: {"input": "EventInput!"},
  relationAdd: {"input": "RelationInput!"},
  factSave: {"input": "FactInput!"},
  conceptSave: {"input": "ConceptInput!"},
  profileUpdate: {"input": "ProfileInput!"},
  sessionContextUpdate: {"input": "SessionContextInput!"},
  stateSet: {"input": "StateInput!"},
  stateDelete: {"key": "String!", "agent": "ID", "expectedVersion": "Int"},
  nearMatchResolve: {"keep": "ID!", "other": "ID!", "resolution": "NearMatchResolution!", "keepVersion": "Int", "otherVersion": "Int"},
  consolidate: {"dryRun": "Boolean!"},
  memoryRemember: {"text": "String!", "scope": "ScopeInput", "propose": "Boolean!", "idempotencyKey": "String"},
  conversationLearn: {"input": "ConversationLearnInput!"},
  conversationCompress: {"input": "ConversationCompressInput!"},
  conversationAppend: {"session": "String!", "turns": "[TurnInput!]!", "scope": "ScopeInput"},
  principalUndo: {"principal": "ID!", "since": "DateTime!"},
  unansweredQuestionsDismiss: {"ids": "[ID!]!"},
  signInLinkCreate: {},
  userErase: {"user": "String!", "dryRun": "Boolean!"},
  webhookCreate: {"input": "WebhookInput!"},
  webhookUpdate: {"id": "ID!", "input": "WebhookUpdateInput!"},
  webhookDelete: {"id": "ID!"},
  webhookTest: {"id": "ID!"},
  webhookDeliveryResend: {"id": "ID!"},
};
