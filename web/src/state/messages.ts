/** What the page has to say about something that just happened. */

import { signal } from "@preact/signals";

export type Message = {
  text: string;
  errors?: string[];
  /** It is offered for as long as it `holds`. */
  undo?: { act: () => void; holds: () => boolean };
};

export const message = signal<Message | null>(null);
