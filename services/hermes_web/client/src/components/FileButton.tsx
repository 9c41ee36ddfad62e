import { Icon } from "./Icon";

interface FileButtonProps {
  label: string;
  accept?: string;
  multiple?: boolean;
  onFiles: (files: File[]) => void;
}

export function FileButton({ label, onFiles, ...input }: FileButtonProps) {
  return (
    <label className="button">
      <Icon name="upload" />
      {label}
      <input
        {...input}
        type="file"
        className="unseen"
        onChange={({ target }) => {
          onFiles(Array.from(target.files ?? []));
          // So that the same file can be chosen again.
          target.value = "";
        }}
      />
    </label>
  );
}
