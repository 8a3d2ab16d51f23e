/** The banners above every view. */

import { loadAgain, loadFailure } from "../state/answers.ts";
import { downloadBackup } from "../state/files.ts";
import { type Message, message } from "../state/messages.ts";
import { keepAgain, unstored } from "../state/shelf.ts";
import { pair, showPair } from "../state/store.ts";
import { Button, Problem } from "./fields.tsx";

function Told({ text, errors, undo }: Message) {
  function dismiss() {
    message.value = null;
  }
  function undone() {
    dismiss();
    undo?.act();
  }
  return (
    <div class="banner">
      {errors?.map((each) => (
        <Problem key={each} text={each} />
      ))}
      {text} {undo?.holds() && <Button label="Undo this" act={undone} />}{" "}
      <Button label="OK" act={dismiss} />
    </div>
  );
}

export function Messages() {
  return (
    <div role="status" id="messages">
      {unstored.value.length > 0 && (
        <p class="banner warning unsaved" role="alert">
          Your latest changes could not be saved: the browser's storage is full, or is not allowed.
          What was saved before is safe. Download a backup before you close this tab.{" "}
          <Button label="Download a backup" act={downloadBackup} />{" "}
          <Button label="Save again" act={keepAgain} />
        </p>
      )}
      {loadFailure.value && (
        <div class="banner warning">
          <Problem text={loadFailure.value} /> <Button label="Try again" act={loadAgain} />
        </div>
      )}
      {message.value && <Told {...message.value} />}
      {pair.value && (
        <p class="banner">
          This is a pair from the roster.{" "}
          <Button label="Show my own sides" act={() => showPair()} />
        </p>
      )}
    </div>
  );
}
