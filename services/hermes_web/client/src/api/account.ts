import { createContext, use } from "react";
import type { Schema } from "./client";

export const AccountContext = createContext<Schema<"Account"> | null>(null);

export function useAccount(): Schema<"Account"> {
  const account = use(AccountContext);
  if (!account) throw new Error("Nobody is signed in.");
  return account;
}

export function useIsAdmin(): boolean {
  return useAccount().user.role === "admin";
}
