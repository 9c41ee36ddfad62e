import { type ReactNode, useId, useState } from "react";
import { Icon, type IconName } from "./Icon";
import { Problem } from "./Loaded";

function open(dialog: HTMLDialogElement | null) {
  if (!dialog || dialog.open) return;
  dialog.showModal();
  dialog.querySelector<HTMLElement>("[data-first]")?.focus();
}

/** The browser keeps the focus inside it, and closes it on Escape. */
export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  const heading = useId();
  return (
    <dialog ref={open} closedby="any" onClose={onClose} aria-labelledby={heading}>
      <form method="dialog" className="spread">
        <h2 id={heading}>{title}</h2>
        <button type="submit" className="quiet" aria-label="Close">
          <Icon name="close" />
        </button>
      </form>
      <div className="stack">{children}</div>
    </dialog>
  );
}

interface DialogButtonProps {
  icon: IconName;
  label: string;
  title?: string;
  className?: string;
  children: (close: () => void) => ReactNode;
}

export function DialogButton({ icon, label, title = label, className, children }: DialogButtonProps) {
  const [isOpen, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      <button type="button" className={className} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        <Icon name={icon} />
        {label}
      </button>
      {isOpen && (
        <Dialog title={title} onClose={close}>
          {children(close)}
        </Dialog>
      )}
    </>
  );
}

interface ConfirmationProps {
  verb: string;
  action: { isPending: boolean; error: unknown };
  onConfirm: () => void;
  children: ReactNode;
}

/** The body of a dialog that asks before something is destroyed. */
export function Confirmation({ verb, action, onConfirm, children }: ConfirmationProps) {
  return (
    <>
      <p>{children}</p>
      <Problem error={action.error} />
      <form method="dialog" className="row end">
        <button type="submit">Cancel</button>
        <button type="button" className="danger" disabled={action.isPending} onClick={onConfirm}>
          {verb}
        </button>
      </form>
    </>
  );
}
