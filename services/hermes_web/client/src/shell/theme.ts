export const THEMES = { system: "Same as the system", light: "Light", dark: "Dark" };

export type Theme = keyof typeof THEMES;

export function savedTheme(): Theme {
  const saved = localStorage.getItem("theme");
  return saved === "light" || saved === "dark" ? saved : "system";
}

export function applyTheme(theme: Theme) {
  localStorage.setItem("theme", theme);
  document.documentElement.dataset.theme = theme;
}
