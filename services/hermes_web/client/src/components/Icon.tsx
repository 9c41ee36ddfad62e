const CIRCLE = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18";

const DRAWINGS = {
  home: "M4 11l8-7 8 7v9h-5v-6H9v6H4z",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14M16 16l5 5",
  watchlist: "M2 12c3-5 6-7 10-7s7 2 10 7c-3 5-6 7-10 7s-7-2-10-7M12 9a3 3 0 1 0 0 6 3 3 0 0 0 0-6",
  shield: "M12 3l8 3v6c0 4-3 7-8 9-5-2-8-5-8-9V6zM12 8v5M12 16v.1",
  calendar: "M4 6h16v14H4zM4 10h16M8 3v4M16 3v4",
  bell: "M4 17h16l-2-3v-4a6 6 0 0 0-12 0v4zM10 21h4",
  feed: "M5 5a14 14 0 0 1 14 14M5 11a8 8 0 0 1 8 8M5 18v1h1v-1z",
  pen: "M4 20l1-5L16 4l4 4L9 19zM13 7l4 4",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M4 21c1-4 4-5 8-5s7 1 8 5",
  organisation: "M5 21V4h10v17M15 10h4v11M3 21h18M9 9h2M9 13h2M9 17h2",
  place: "M12 21c-4-4-7-7-7-11a7 7 0 0 1 14 0c0 4-3 7-7 11M12 8a2 2 0 1 0 0 4 2 2 0 0 0 0-4",
  other: "M4 4h8l9 9-8 8-9-9zM8 8h1",
  article: "M4 5h16v14H4zM8 9h8M8 12h8M8 15h4",
  post: "M4 5h16v11H10l-4 4v-4H4z",
  document: "M6 3h8l4 4v14H6zM14 3v4h4M9 13h6M9 17h6",
  mail: "M3 6h18v13H3zM3 7l9 7 9-7",
  star: "M12 3l2.8 6 6.2.7-4.6 4.4 1.2 6.4-5.6-3.2-5.6 3.2 1.2-6.4L3 9.7 9.2 9z",
  trend: "M3 17l6-6 4 4 8-8M15 7h6v6",
  download: "M12 4v11M7 11l5 5 5-5M4 20h16",
  upload: "M12 16V5M7 9l5-5 5 5M4 20h16",
  bin: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  retry: "M20 12a8 8 0 1 1-3-6.2M18 2v5h-5",
  outside: "M10 5H5v14h14v-5M14 4h6v6M20 4l-9 9",
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  menu: "M4 6h16M4 12h16M4 18h16",
  left: "M15 5l-7 7 7 7",
  right: "M9 5l7 7-7 7",
  clock: `${CIRCLE}M12 7v5l3 2`,
  warning: `${CIRCLE}M12 7v6M12 16v1`,
  help: `${CIRCLE}M9.5 9.5a2.5 2.5 0 1 1 2.5 2.5v2M12 17v.1`,
};

export type IconName = keyof typeof DRAWINGS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg className="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={DRAWINGS[name]} />
    </svg>
  );
}
