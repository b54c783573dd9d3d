/** One task as it is written, before its references are resolved. */
export interface Entry {
  line?: number;
  id?: string;
  /** The number that it is written with. */
  number?: string;
  title: string;
  task: string;
  /** Ids, titles or numbers of other entries. */
  dependsOn: string[];
  locks: string[];
  isDone: boolean;
}

export interface WrittenList {
  title?: string;
  /** What the tasks have in common. Every agent is told it. */
  context: string;
  entries: Entry[];
}
